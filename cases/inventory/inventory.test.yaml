suite: inventory
file: merge_stock.sql
tables:
  warehouse.counts:
    schema: {sku: STRING, quantity: INT64, counted_at: TIMESTAMP}
  warehouse.stock:
    schema: {sku: STRING NOT NULL, quantity: INT64, changed_on: DATE}
    rows: []

cases:
  - name: three days of counts
    steps:
      - name: the first load
        now: 2024-05-01 23:00:00
        given:
          warehouse.counts:
            - {sku: bolt, quantity: 9, counted_at: 2024-05-01 08:00:00}
            - {sku: bolt, quantity: 7, counted_at: 2024-05-01 17:00:00}
            - {sku: nut, quantity: 4, counted_at: 2024-05-01 08:00:00}
            - {sku: washer, quantity: 0, counted_at: 2024-05-01 08:00:00}
        expect_tables:
          warehouse.stock:
            - {sku: bolt, quantity: 7, changed_on: 2024-05-01}
            - {sku: nut, quantity: 4, changed_on: 2024-05-01}
      - name: only a change moves the date
        now: 2024-05-02 23:00:00
        given:
          warehouse.counts:
            - {sku: bolt, quantity: 7, counted_at: 2024-05-02 08:00:00}
            - {sku: nut, quantity: 1, counted_at: 2024-05-02 08:00:00}
        expect_tables:
          warehouse.stock:
            - {sku: bolt, quantity: 7, changed_on: 2024-05-01}
            - {sku: nut, quantity: 1, changed_on: 2024-05-02}
      - name: zero retires a product
        now: 2024-05-03 23:00:00
        given:
          warehouse.counts: [{sku: nut, quantity: 0, counted_at: 2024-05-03 08:00:00}]
        expect_tables:
          warehouse.stock: [{sku: bolt, quantity: 7, changed_on: 2024-05-01}]

  - name: a second run changes nothing
    now: 2024-05-01 23:00:00
    given:
      warehouse.counts: [{sku: bolt, quantity: 9, counted_at: 2024-05-01 08:00:00}]
    expect_tables:
      warehouse.stock: [{sku: bolt, quantity: 9, changed_on: 2024-05-01}]
    steps: [{name: first run}, {name: second run}]

  - name: a count from another day is ignored
    now: 2024-05-02 23:00:00
    given:
      warehouse.counts: [{sku: bolt, quantity: 9, counted_at: 2024-05-01 23:59:59}]
    expect_tables:
      warehouse.stock: []

  - name: a count that is delivered twice is applied once
    now: 2024-05-01 23:00:00
    given:
      warehouse.counts:
        - {sku: bolt, quantity: 9, counted_at: 2024-05-01 08:00:00}
        - {sku: bolt, quantity: 9, counted_at: 2024-05-01 08:00:00}
    expect_tables:
      warehouse.stock: [{sku: bolt, quantity: 9, changed_on: 2024-05-01}]

  - name: a count without a product is refused whole
    now: 2024-05-01 23:00:00
    given:
      warehouse.counts:
        - {sku: bolt, quantity: 9, counted_at: 2024-05-01 08:00:00}
        - {quantity: 1, counted_at: 2024-05-01 08:00:00}
    error: cannot be null
    expect_tables:
      warehouse.stock: []
