# A company register arrives whole each month. Each delivery is held against the one before.
suite: register
now: 2024-03-05 06:00:00 UTC
tables:
  registry.companies:
    schema: {month: DATE, number: STRING, name: STRING, status: STRING, postcode: STRING}
    partition: month
    require_partition_filter: true
    defaults: {status: active, postcode: EC1A 1BB}
    rows:
      - &acorn {month: 2024-02-01, number: "00000001", name: Acorn Ltd}
      - &birch {month: 2024-02-01, number: SC000002, name: Birch plc}
      - &acorn-now {<<: *acorn, month: 2024-03-01, status: dissolved}
      - &birch-now {<<: *birch, month: 2024-03-01}
      - &cedar {month: 2024-03-01, number: "00000003", name: Cedar Ltd, postcode: null}

x-last-month: &last-month month = DATE_SUB(DATE_TRUNC(@run_date, MONTH), INTERVAL 1 MONTH)

checks:
  - name: this month's register
    table: registry.companies
    envs: [dev, prod]
    where: month = DATE_TRUNC(@run_date, MONTH)
    rules:
      - name: the register does not shrink
        row_count: {min: {table: registry.companies, where: *last-month}}
      - name: companies are added and changed, never removed
        reconcile:
          with: registry.companies
          with_where: *last-month
          key: [number]
          columns: [name, status, postcode]
          min_added: 1
          max_changed: 50000
      - {name: no company is listed twice, unique: [number]}
      - matches: {column: number, pattern: '\d{8}|[A-Z]{2}\d{6}'}
      - matches: {column: postcode, pattern: '[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}'}
        ignore_null: true
        allow: 1%
        severity: warn
      - accepted_values: {column: status, values: [active, liquidation, dissolved]}

cases:
  - name: a short delivery is caught
    check: the register does not shrink
    given: {registry.companies: [*acorn, *birch, *acorn-now]}
    expect: fail

  - name: a company that vanished is caught, though the count holds
    check: companies are added and changed, never removed
    given: {registry.companies: [*acorn, *birch, *acorn-now, *cedar]}
    expect: fail

  - name: last month's file, delivered again, is caught
    check: this month's register
    given: {registry.companies: [*acorn, *birch, {<<: *acorn, month: 2024-03-01}, *birch-now]}
    expect: fail

  - name: a duplicate is caught
    check: no company is listed twice
    given: {registry.companies: [*cedar, *cedar]}
    expect: fail

  - name: a bad postcode only warns
    check: this month's register
    given: {registry.companies: [*acorn, *acorn-now, {<<: *cedar, postcode: unknown}]}
    expect: warn
