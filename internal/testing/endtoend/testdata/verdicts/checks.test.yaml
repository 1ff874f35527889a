# Each rule over rows that pass, rows that fail, NULLs and no rows. The same suite is also run over real tables.
suite: checks
now: 2024-03-10 12:00:00 UTC
sources:
  - sql: CREATE FUNCTION lib.is_even(n INT64) AS (MOD(n, 2) = 0)
tables:
  c.orders:
    schema: &orders
      id: INT64
      customer: INT64
      status: STRING
      code: STRING
      amount: NUMERIC
      ratio: FLOAT64
      placed: TIMESTAMP
      day: DATE
      seen: DATETIME
      never: TIMESTAMP
      tags: ARRAY<STRING>
      ship: STRUCT<city STRING>
      items: ARRAY<STRUCT<id INT64, sku STRING, parts ARRAY<STRUCT<n INT64>>>>
    rows:
      - {id: 1, customer: 1, status: paid, code: AB1, amount: 5, ratio: 0.0, placed: 2024-03-10 09:00:00, day: 2024-03-10, seen: 2024-03-10 09:00:00,
         tags: [x, y], ship: {city: Oslo}, items: [{id: 7, sku: a, parts: [{n: 1}, {}]}, {id: 8, sku: a}]}
      - {id: 2, customer: 1, status: paid, code: xAB2, amount: -1, ratio: -0.0, placed: 2024-03-09 11:00:00, day: 2024-03-09, seen: 2024-03-09 11:00:00,
         tags: [z], items: [{id: 9, sku: b}, {id: 9}]}
      - {id: 3, customer: 9, status: lost, placed: 2024-03-01 00:00:00, day: 2024-03-01, seen: 2024-03-01 00:00:00}
      - {id: 4}
  c.customers: {schema: {id: INT64, sku: STRING}, rows: [{id: 1, sku: a}, {id: 1, sku: b}, {id: 2}]}
  c.people:
    schema: {id: INT64, account: "STRUCT<email STRING, tier INT64>", home: STRUCT<n INT64>, work: STRUCT<n INT64>}
    rows: [{id: 1, account: {email: a@example.com, tier: -1}, home: {n: 1}, work: {n: 2}}]
  c.empty: {schema: *orders, rows: []}
  c.status: {schema: {status: STRING, total: INT64}, rows: [{status: "007", total: 1}]}
  c.before:
    schema: {id: INT64, name: STRING, big: INT64}
    rows: [{id: 1, name: a}, {id: 2, name: b}, {id: 3, name: c, big: 9007199254740993}, {id: 4, name: d}, {name: nobody}]
  c.after:
    schema: {big: INT64, name: STRING, id: INT64}
    rows: [{id: 1, name: a}, {id: 1, name: a}, {id: 2}, {id: 3, name: C, big: 9007199254740992}, {id: 5, name: e}, {name: nobody}]
  c.daily:
    schema: {day: DATE, n: INT64, spike: INT64, gap: INT64}
    partition: day
    require_partition_filter: true
    sql: |
      SELECT day, 100 + MOD(UNIX_DATE(day), 2) AS n, IF(day = '2024-03-09', 500, 100 + MOD(UNIX_DATE(day), 2)) AS spike, IF(day < '2024-03-09', 1, NULL) AS gap
      FROM UNNEST(GENERATE_DATE_ARRAY('2024-02-24', '2024-03-10')) AS day
  c.ingested:
    schema: {id: INT64}
    partition: _PARTITIONTIME
    require_partition_filter: true
    rows: [{id: 1, _PARTITIONTIME: 2024-03-10}, {_PARTITIONTIME: 2024-03-09}]
  c.events_20240305: {schema: {at: TIMESTAMP}, rows: [{at: 2024-03-05 10:00:00}]}
  c.events_20240301: {schema: {at: TIMESTAMP}, rows: [{at: 2024-03-01 10:00:00}]}

checks:
  - table: c.orders
    where: id = 2
    rules:
      - {name: the key of samples, unique: id}
      - name: samples show the key and the columns that rules name
        condition: amount > 0 AND DATE_DIFF(CURRENT_DATE, DATE(_row.placed), DAY) > CAST(0 AS INT64)
        description: 'fail: "samples":[{"id":2,"amount":-1,"placed":"2024-03-09T11:00:00Z","ship":{"city":null}}]'
      - {name: a column of samples, not_null: ship.city, description: fail}
  - table: c.people
    rules:
      - {name: samples show no sibling of a field, condition: account.tier > 0, description: 'fail: "samples":[{"account":{"tier":-1}}]'}
  - table: c.people
    sample: [home.n, work.n]
    rules:
      - {name: samples keep their paths, condition: id > 1, description: 'fail: "samples":[{"home":{"n":1},"work":{"n":2}}]'}
  - table: c.people
    sample: []
    rules:
      - {name: samples of no column, condition: id > 1, description: 'fail: "samples":[{}]'}
  - table: c.orders
    partition: placed
    last: 1d
    rules:
      - {name: rows without a time are sought, not_null: placed, description: 'fail: 1 of 2 rows have NULL'}
      - {name: but by no other rule, not_null: amount}
  - table: c.daily
    partition: day
    last: 1d
    rules:
      - {name: which meets a required filter, not_null: day}
  - table: c.customers
    rules:
      - {name: a key that is missing, unique: nothing, description: error}
      - {name: beside a key that is missing, not_null: id}
      - {name: an aggregate is no condition, condition: COUNT(*) > 0, description: error}
  - table: c.status
    sample: "*"
    rules:
      - {name: whole samples, condition: total = 0, description: 'fail: "samples":[{"status":"007","total":1}]'}
  - table: c.orders
    rules:
      - metric: {value: SUM(amount), min: 4}
      - {metric: {value: MAX(amount), max: 4}, description: 'fail: the metric is 5'}
      - not_null: id
      - {not_null: amount, description: 'fail: "examined":4,"bad":2'}
      - {not_null: ship.city, description: 'fail: 3 of 4 rows have NULL in ship.city'}
      - {not_null: 'items[].sku', description: 'fail: 1 of 4 elements have NULL'}
      - {not_null: 'items[].parts[].n', description: 'fail: 1 of 2 elements'}
      - {name: allowed count, not_null: amount, allow: 2, description: 'pass: (2 allowed)'}
      - {name: count too low, not_null: amount, allow: 1, description: fail}
      - {name: allowed share, not_null: amount, allow: 50%, description: 'pass: (50% allowed)'}
      - {name: share too low, not_null: amount, allow: 49.9%, description: fail}
      - {name: only a warning, not_null: amount, severity: warn, description: warn}
      - {name: skipped, not_null: amount, skip: later, description: 'skip: later'}

      - {condition: id > 0 -- a comment}
      - {condition: amount > 0, description: 'fail: 3 of 4 rows'}
      - {name: NULL may pass, condition: amount > 0, ignore_null: true, description: 'fail: "bad":1,"samples":[{"amount":-1}]'}
      - {name: a function, condition: lib.is_even(id), description: 'fail: 2 of 4'}
      - {name: a subquery, condition: id <= (SELECT COUNT(*) + 1 FROM c.customers)}
      - {name: the run's date, condition: "@run_date = '2024-03-10' AND @run_time = '2024-03-10 12:00:00'"}
      - {name: an error while running, condition: 1 / (id - 1) > 0, description: 'error: division by zero'}
      - {name: an unknown column, condition: amont > 0, description: 'error: amont'}
      - {not_null: nope, description: 'error: nope'}
      - {name: a break out, condition: "TRUE) OR (TRUE", description: 'error: Syntax error'}
      - {name: a second statement, condition: "TRUE; DROP TABLE c.orders", description: 'error: one expression'}

      - {name: all accepted, accepted_values: {column: status, values: [paid, lost, null]}}
      - {name: NULL is not accepted, accepted_values: {column: status, values: [paid, lost]}, description: 'fail: 1 of 4'}
      - {name: one not accepted, accepted_values: {column: status, values: [paid]}, ignore_null: true, description: 'fail: "bad":1,"samples":[{"status":"lost"}]'}
      - {name: NULL in the list, accepted_values: {column: status, values: [paid, null]}, description: 'fail: 1 of 4'}
      - {name: accepted numbers, accepted_values: {column: amount, values: [5, !sql 1 - 2]}, ignore_null: true}
      - {name: accepted elements, accepted_values: {column: 'tags[]', values: [x, y]}, description: 'fail: 1 of 3 elements'}

      - {name: all match, matches: {column: code, pattern: 'x?AB\d'}, ignore_null: true}
      - {name: NULL does not match, matches: {column: code, pattern: '.*'}, description: 'fail: 2 of 4'}
      - {name: as a whole, matches: {column: code, pattern: 'AB1|AB2'}, ignore_null: true, description: 'fail: 1 of 4'}

      - unique: id
      - {unique: customer, description: 'fail: "examined":4,"bad":1,"samples":[{"customer":1,"_copies":2}]'}
      - {unique: code, description: 'fail: {"code":null,"_copies":2}'}
      - {unique: ratio, description: 'fail: 2 of 4'}
      - {unique: [customer, code]}
      - {unique: 'items[].sku', description: 'fail: 1 of 4 elements'}
      - {unique: [id, 'items[].id'], description: 'fail: {"id":2,"items[].id":9,"_copies":2}'}

      - {name: NULL has no partner, references: {column: customer, table: c.customers, to: id}, description: 'fail: 2 of 4'}
      - {name: an orphan, references: {column: customer, table: c.customers, to: id}, ignore_null: true, description: 'fail: "bad":1,"samples":[{"id":3,'}
      - {name: narrowed partners, references: {column: id, table: c.customers, where: id = 2}, description: 'fail: 3 of 4'}
      - {name: elements with partners, references: {column: 'items[].sku', table: c.customers, to: sku}, ignore_null: true, description: 'pass: 0 of 4 elements'}
      - {name: a key of two, references: {column: [id, 'items[].sku'], table: c.customers, to: [id, sku]}, description: 'fail: 2 of 4 elements'}

      - {name: enough rows, row_count: {min: 4, max: 4}}
      - {name: too few, row_count: {min: 5}, description: 'fail: 4 rows; want at least 5'}
      - {name: too many, row_count: {max: {table: c.customers, where: id = 1}}, description: 'fail: want at most 2 (as in c.customers)'}

      - {name: fresh, fresh: {column: placed, within: 3h}}
      - {name: stale, fresh: {column: placed, within: 179m}, description: 'fail: 3.0h old; the limit is 2h59m'}
      - {name: a fresh day, fresh: {column: day, within: 12h}}
      - {name: a fresh civil time, fresh: {column: seen, within: 3h}}
      - {name: never, fresh: {column: never, within: 1d}, description: 'fail: every never is NULL'}

      - {name: has columns, columns: {ID: INT, amount: NUMERIC, ship: STRUCT<city STRING>, ship.city: STRING, tags: ARRAY<STRING>}}
      - {name: lacks columns, columns: {id: STRING, nope: DATE}, description: 'fail: id is INT64, not STRING; nope is missing'}

  - table: c.orders
    where: id = 2 OR id = 3
    partition: placed
    last: 2d
    sample: [id, code]
    rules:
      - {name: both filters hold, row_count: {min: 1, max: 1}}
      - {name: chosen samples, condition: amount > 0, description: 'fail: "samples":[{"id":2,"code":"xAB2"}]'}
  - {table: c.orders, partition: placed, last: 1d, rules: [{name: a day of instants, row_count: {min: 1, max: 1}}]}
  - {table: c.orders, partition: seen, last: 1d, rules: [{name: a day of civil times, row_count: {min: 1, max: 1}}]}
  - {table: c.orders, partition: day, last: 1d, rules: [{name: a day of dates, row_count: {min: 2, max: 2}}]}
  - table: c.ingested
    partition: _PARTITIONTIME
    last: 2h
    rules:
      - {name: today's partition, unique: id, description: 'pass: 0 of 1 rows'}
      - {name: today's row, not_null: id}
  - {table: c.status, rules: [{not_null: [status, total]}, {accepted_values: {column: status, values: [007]}}]}

  - table: c.empty
    rules:
      - {not_null: id, description: &none 'fail: there are no rows'}
      - {unique: id, description: *none}
      - {unique: 'items[].sku', description: *none}
      - {condition: id > 0, description: *none}
      - {accepted_values: {column: id, values: [1]}, description: *none}
      - {matches: {column: code, pattern: a}, description: *none}
      - {references: {column: id, table: c.customers}, description: *none}
      - {fresh: {column: placed, within: 1d}, description: *none}
      - {reconcile: {with: c.empty, key: id}, description: *none}
      - {drift: {by: day}, description: 'fail: there are no rows on 2024-03-09'}
      - row_count: {max: 0}
      - columns: {id: INT64}
  - table: c.empty
    allow_empty: true
    rules:
      - not_null: amount
      - unique: amount
      - fresh: {column: day, within: 1d}
      - references: {column: customer, table: c.customers, to: id}
      - drift: {by: placed}
      - {name: emptied, reconcile: {with: c.customers, key: id, columns: id}, description: 'fail: 3 removed'}

  - table: c.after
    rules:
      - {name: the same, reconcile: {with: c.after, key: id}}
      - name: every count
        reconcile: {with: c.before, key: id}
        description: 'fail: "added":2,"removed":1,"changed":2,"changed_by_column":{"big":1,"name":2}'
      - {name: within bounds, reconcile: {with: c.before, key: id, max_added: any, max_removed: 1, min_changed: 2}}
      - {name: on each bound, reconcile: {with: c.before, key: id, max_added: 2, max_removed: 1, max_changed: 2}}
      - {name: one more added, reconcile: {with: c.before, key: id, max_added: 1, max_removed: 1, max_changed: 2}, description: fail}
      - {name: one more removed, reconcile: {with: c.before, key: id, max_added: 2, max_removed: 0, max_changed: 2}, description: fail}
      - {name: one more changed, reconcile: {with: c.before, key: id, max_added: 2, max_removed: 1, max_changed: 1}, description: fail}
      - {name: one fewer changed, reconcile: {with: c.before, key: id, max_added: 2, max_removed: 1, min_changed: 3}, description: fail}
      - name: listed columns
        reconcile: {with: c.before, key: id, columns: big, max_added: any, max_removed: any}
        description: 'fail: {"change":"changed","key":{"id":3},"before":{"big":"9007199254740993"},"after":{"big":9007199254740992}}'
      - {name: too few added, reconcile: {with: c.before, with_where: id != 4, key: id, min_added: 4, max_changed: any}, description: 'fail: 3 added, 0 removed and 2 changed (name 2, big 1) since c.before; want at least 4 added'}

  - table: c.daily
    partition: day
    last: 1d
    rules:
      - not_null: n
      - unique: day
      - {name: a filter of its own, references: {column: n, table: c.daily, where: day >= '2024-03-01'}}
      - {name: steady count, drift: {by: day}}
      - {name: steady sum, drift: {by: day, metric: SUM(n), window: 8}, description: 'pass: "days":8'}
      - {name: a spike, drift: {by: day, metric: SUM(spike)}, description: 'fail: the metric is 500 on 2024-03-09'}
      - {name: a NULL metric, drift: {by: day, metric: SUM(gap)}, description: 'fail: the metric is NULL'}
  - table: c.daily
    where: day >= '2024-03-06'
    rules:
      - {name: short history, drift: {by: day, metric: SUM(spike)}, description: 'warn: 0 of the 2 comparable days'}
  - table: c.daily
    rules:
      - {name: no partition filter, not_null: n, description: 'error: without a filter'}

  - table: c.events_*
    rules:
      - {fresh: {column: at, within: 2d}, description: 'fail: 122.0h old'}
      - {fresh: {column: _TABLE_SUFFIX, within: 2d}, description: 'fail: 132.0h old'}
      - columns: {at: TIMESTAMP}
  - {table: c.events_*, partition: _TABLE_SUFFIX, last: 6d, rules: [{name: recent shards, row_count: {min: 1, max: 1}}]}

  - {name: no rows come back, sql: SELECT * FROM c.orders WHERE id > 4;}
  - {name: rows come back, sql: SELECT id FROM c.orders WHERE day < @run_date -- late, description: 'fail: "bad":2,"samples":[{"id":2},{"id":3}]'}
  - {name: some may come back, sql: SELECT id FROM c.orders, allow: 4}
  - {name: a long row, sql: "SELECT REPEAT('x', 500000) AS text", description: 'fail: {"cut":"{\"text\":\"xxx'}
  - name: recursive
    description: 'warn: 3 rows'
    severity: warn
    sql: WITH RECURSIVE n AS (SELECT MIN(id) AS i FROM c.orders UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT * FROM n
