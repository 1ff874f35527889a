# A suite with verdicts of every kind. Each name begins with the status that is due, on any engine.
suite: red
sources:
  - sql: CREATE FUNCTION shop.half(n INT64) AS (IF(MOD(n, 2) = 0, DIV(n, 2), ERROR('odd')))
  - sql: |
      CREATE FUNCTION shop.shout(s STRING) RETURNS STRING LANGUAGE js AS """
        if (s === '') throw new Error('nothing to say');
        return s.toUpperCase();
      """
tables:
  shop.orders:
    schema: {id: INT64, note: STRING}
    rows: [{id: 1, note: "it's C:\\new"}, {id: 2}]

cases:
  - name: halves
    function: shop.half
    examples:
      - {name: pass on the right value, args: [4], expect: 2}
      - {name: fail on a wrong value, args: [4], expect: 3}
      - {name: pass on an expected error, args: [3], error: odd}
      - {name: fail on an error that does not come, args: [2], error: odd}
      - {name: error in one example of a batch, args: [5], expect: 2}
  - name: shouts
    function: shop.shout
    examples:
      - {name: pass in JavaScript, args: [a], expect: A}
      - {name: pass on a throw, args: [""], error: nothing to say}

  - name: pass with quotes and NULL
    sql: SELECT * FROM shop.orders
    expect: [{id: 2}, {id: 1, note: "it's C:\\new"}]
  - name: fail on a duplicate row
    sql: SELECT 1 AS n FROM shop.orders
    expect: [{n: 1}]
  - name: error at run time
    sql: SELECT 1 / (id - 1) AS n FROM shop.orders
    expect: [{n: 1}]
  - name: error in a name
    sql: SELECT absent FROM shop.orders
    expect: []
  - name: pass after DML
    sql: DELETE shop.orders WHERE id = 1
    expect_tables: {shop.orders: [{id: 2}]}
  - name: fail after DML
    sql: DELETE shop.orders WHERE id = 2
    expect_tables: {shop.orders: [{id: 2}]}
  - {name: skip for a reason, skip: not today, sql: SELECT 1, expect: ok}
