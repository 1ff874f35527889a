suite: revenue
sources: [pipeline.sql]
tables:
  raw.rates:
    schema: {day: DATE, currency: STRING, per_euro: NUMERIC}
    rows:
      - {day: 2024-06-01, currency: USD, per_euro: 1.1}
      - {day: 2024-06-01, currency: GBP, per_euro: 0.8}
      - {day: 2024-06-02, currency: USD, per_euro: 1.2}

x-lines: &lines
  staging.euro_lines:
    - {id: 1, day: 2024-06-01, sku: tea, euros: 9}
    - {id: 2, day: 2024-06-02, sku: tea, euros: 1}
    - {id: 2, day: 2024-06-02, sku: cup, euros: 4}

cases:
  - name: from raw sales to daily revenue
    sql: SELECT * FROM marts.daily_revenue
    given:
      raw.sales:
        - {id: 1, sold_at: 2024-06-01 10:00:00, lines: [{sku: tea, quantity: 2, price: 3.5}, {sku: cup, quantity: 1, price: 8}]}
        - {id: 2, sold_at: 2024-06-01 11:00:00, currency: USD, lines: [{sku: tea, quantity: 1, price: 10}]}
        - {id: 3, sold_at: 2024-06-01 22:30:00, lines: [{sku: tea, quantity: 1, price: 3.5}]}   # after midnight in Berlin
        - {id: 4, sold_at: 2024-06-01 12:00:00, is_test: true, lines: [{sku: tea, quantity: 99, price: 1}]}
    expect:
      - {day: 2024-06-01, sales: 2, euros: 24.09, euros_to_date: 24.09}
      - {day: 2024-06-02, sales: 1, euros: 3.5, euros_to_date: 27.59}

  - name: a sale without a rate is kept, with no amount
    sql: SELECT id, euros FROM staging.euro_lines
    given:
      staging.sale_lines: [{id: 1, day: 2024-06-02, currency: GBP, sku: tea, amount: 8}]
    expect: [{id: 1, euros: null}]

  - name: half a cent rounds up
    sql: SELECT euros FROM staging.euro_lines
    given:
      staging.sale_lines: [{id: 1, day: 2024-06-01, currency: GBP, sku: tea, amount: 0.1}]
    expect: [{euros: 0.13}]

  - name: the last view alone
    sql: SELECT * FROM marts.daily_revenue
    given: *lines
    expect:
      - {day: 2024-06-01, sales: 1, euros: 9, euros_to_date: 9}
      - {day: 2024-06-02, sales: 1, euros: 5, euros_to_date: 14}

  - name: best sellers
    function: marts.best_sellers
    given: *lines
    examples:
      - {args: [2024-06-01], expect: [{sku: tea, place: 1}, {sku: cup, place: 2}]}
      - {args: [2024-06-02], expect: [{sku: cup, place: 1}, {sku: tea, place: 2}]}
      - {args: [2024-06-03], expect: []}

  - name: equal totals share a place, and the next is left out
    function: marts.best_sellers
    given:
      staging.euro_lines:
        - {id: 1, day: 2024-06-01, sku: tea, euros: 3}
        - {id: 2, day: 2024-06-01, sku: tea, euros: 3}
        - {id: 3, day: 2024-06-01, sku: cup, euros: 6}
        - {id: 4, day: 2024-06-01, sku: pot, euros: 5}
    examples:
      - {args: [2024-06-01], expect: [{sku: tea, place: 1}, {sku: cup, place: 1}, {sku: pot, place: 3}]}
