sources:
  - sql: |
      CREATE TABLE d.target (id INT64 NOT NULL, a STRING(3), b STRING DEFAULT 'new');
      CREATE TABLE d.log (id INT64);
      CREATE VIEW d.logged AS SELECT COUNT(*) AS n FROM d.log;
      CREATE FUNCTION d.entries() AS ((SELECT COUNT(*) FROM d.log));
      CREATE PROCEDURE d.count_down(INOUT n INT64, OUT turns ARRAY<INT64>)
      BEGIN
        DECLARE i INT64 DEFAULT 0;
        again: LOOP
          IF n <= 0 THEN LEAVE again; END IF;
          SET (n, i) = (n - 1, i + 1);
          IF i = 3 THEN RETURN; END IF;
        END LOOP again;
        SET turns = [i];
      END;
      CREATE PROCEDURE d.note(id INT64) BEGIN INSERT d.log SELECT id; SELECT id, STRUCT(id) AS s; END;
      CREATE PROCEDURE d.itself() BEGIN CALL d.itself(); END;
      CREATE PROCEDURE d.half_done(OUT n INT64) BEGIN SET n = 1; RAISE USING MESSAGE = 'stop'; END;
x-preamble: &preamble |
  DECLARE cutoff DATE DEFAULT '2024-01-02';
  CREATE TEMP FUNCTION is_late(day DATE, cutoff DATE) AS (day > cutoff);
  CREATE TEMP TABLE late AS SELECT * FROM d.t WHERE is_late(day, cutoff);
  SELECT COUNT(*) AS n FROM _SESSION.late;
x-merge: &merge
  sql: |
    MERGE d.target USING d.source AS s ON target.id = s.id
    WHEN MATCHED THEN UPDATE SET a = s.a
    WHEN NOT MATCHED THEN INSERT ROW
  given: {d.target: [{id: 1, a: a, b: x}], d.source: [{id: 1, a: b, b: y}, {id: 2, a: c, b: z}]}
x-log: &log {d.log: []}
cases:
  - {name: a preamble, sql: *preamble, given: {d.t: [{day: 2024-01-03}]}, expect: [{n: 1}]}
  - {name: the same preamble, sql: *preamble, given: {d.t: [{day: 2024-01-02}]}, expect: [{n: 0}]}
  - {name: a temp function alone, sql: CREATE TEMP FUNCTION is_late() AS (7); SELECT is_late() AS n, expect: [{n: 7}]}
  - {name: merge, <<: *merge, expect_tables: {d.target: [{id: 1, a: b, b: x}, {id: 2, a: c, b: z}]}}
  - {name: merge starts afresh, <<: *merge, expect_tables: {d.target: [{id: 1, a: b, b: y}, {id: 2, a: c, b: z}]}, description: "fail: d.target: 1 row missing"}
  - {name: a write that is not listed, <<: *merge, expect_tables: {d.source: any}, description: "fail: d.target changed"}
  - {name: only has to finish, <<: *merge, expect: ok}
  - name: a stray write in a step that expects nothing
    sql: &stray DELETE d.log WHERE TRUE; CREATE OR REPLACE TABLE d.out AS SELECT 1 AS id
    given: {d.log: [{id: 1}]}
    steps: [{name: first try}, {expect_tables: {d.out: [{id: 1}]}}]
    description: "fail: step 1 (first try): d.log changed"
  - name: a write that a later step lists
    sql: *stray
    given: {d.log: [{id: 1}]}
    steps: [{name: first try}, {expect_tables: {d.out: [{id: 1}], d.log: []}}]
  - name: a step that prepares the tables
    sql: CREATE TABLE d.out AS SELECT COUNT(*) AS id FROM d.log
    given: {d.log: [{id: 1}]}
    steps: [{sql: DELETE d.log WHERE TRUE}, {expect_tables: {d.out: [{id: 0}]}}]
  - {name: does not finish, sql: ASSERT FALSE AS 'stop', expect: ok, description: "error: stop"}
  - {name: a write that changes nothing, sql: DELETE d.log WHERE id = 2; SELECT 1 AS n, given: {d.log: [{id: 1}]}, expect: [{n: 1}]}
  - {name: constraints hold, sql: "INSERT d.target (id, a) VALUES (1, 'long')", error: length}
  - {name: defaults hold, sql: INSERT d.target (id) VALUES (1), expect_tables: {d.target: [{id: 1, b: new}]}}
  - {name: a view afterwards, sql: INSERT d.log VALUES (1), expect_tables: {d.log: any, d.logged: [{n: 1}]}}
  - {name: read before it is written, sql: "FOR r IN (SELECT * FROM UNNEST([1, 2]) AS n) DO ASSERT d.entries() = r.n - 1; INSERT d.log VALUES (r.n); END FOR", given: *log, expect: ok}
  - {name: a created table, sql: "CREATE OR REPLACE TABLE d.out PARTITION BY day CLUSTER BY id AS SELECT 1 AS id, DATE '2024-01-01' AS day", expect_tables: {d.out: [{id: 1, day: 2024-01-01}]}}
  - {name: a created table that is not listed, sql: CREATE TABLE d.out AS SELECT 1 AS id; SELECT 1 AS n, expect: [{n: 1}], description: "fail: d.out changed"}
  - {name: a table that is there, sql: CREATE TABLE d.log (id INT64), given: *log, error: Already Exists}
  - {name: if not exists, sql: CREATE TABLE IF NOT EXISTS d.log (other STRING); INSERT d.log VALUES (2), given: {d.log: [{id: 1}]}, expect_tables: {d.log: [{id: 1}, {id: 2}]}}
  - name: everyday DDL
    sql: |
      CREATE SCHEMA IF NOT EXISTS d;
      DROP TABLE IF EXISTS d.out;
      CREATE TABLE d.out LIKE d.t;
      CREATE TABLE d.scratch COPY d.t;
      ALTER TABLE d.out ADD COLUMN name STRING;
      ALTER TABLE d.out SET OPTIONS (description = 'x');
      CREATE VIEW d.v AS SELECT id, 'a' AS name FROM d.scratch;
      INSERT d.out SELECT * FROM d.v;
      DROP VIEW d.v;
      DROP TABLE d.scratch;
      TRUNCATE TABLE d.t;
    given: {d.t: [{id: 1}]}
    expect_tables: {d.out: [{id: 1, name: a}], d.t: []}

  - {name: the last query, sql: SELECT 1 AS a; SELECT 2 AS b; CREATE TEMP FUNCTION f() AS (1), expect: [{b: 2}]}
  - {name: an earlier query still raises, sql: SELECT 1 / 0 AS a; SELECT 2 AS b, expect: [{b: 2}], description: error}
  - {name: the branch taken, sql: IF TRUE THEN SELECT 1 AS a; ELSE SELECT 2 AS b; END IF, expect: [{a: 1}]}
  - {name: the other branch, sql: IF TRUE THEN SELECT 1 AS a; ELSE SELECT 2 AS b; END IF, expect: [{b: 2}], description: fail}
  - {name: no query runs, sql: IF FALSE THEN SELECT 1 AS a; END IF, expect: [{a: 1}], description: "fail: ran no query"}
  - {name: return, sql: SELECT 1 AS a; RETURN; SELECT 2 AS a, expect: [{a: 1}]}
  - {name: return before any query, sql: RETURN; SELECT 2 AS a, expect: [{a: 2}], description: fail}
  - {name: row count, sql: "INSERT d.log VALUES (1), (2); SELECT @@row_count AS n", expect: [{n: 2}], expect_tables: {d.log: any}}
  - {name: a time zone, sql: "SET @@time_zone = 'Asia/Tokyo'; SELECT CURRENT_DATE() AS d", now: 2024-01-01 20:00:00, expect: [{d: 2024-01-02}]}
  - {name: a time zone and an error, sql: "SET @@time_zone = 'Asia/Tokyo'; SELECT 1 / 0", expect: ok, description: error}
  - {name: the zone is restored, sql: DECLARE zone DEFAULT @@time_zone; SELECT zone, expect: [{zone: UTC}]}
  - {name: an open transaction, sql: BEGIN TRANSACTION; INSERT d.log VALUES (1), given: *log, expect_tables: {d.log: []}}
  - {name: tables after an error, sql: INSERT d.log VALUES (1); RAISE USING MESSAGE = 'stop', error: stop, expect_tables: {d.log: []}, description: fail}
  - {name: a handler, sql: BEGIN SELECT 1 / 0 AS a; EXCEPTION WHEN ERROR THEN SELECT 2.0 AS a; END, expect: [{a: 2}]}
  - {name: created in a branch, sql: IF TRUE THEN CREATE TEMP FUNCTION f() AS (1); SELECT f() AS n; END IF, expect: [{n: 1}]}
  - {name: used outside its branch, sql: IF FALSE THEN CREATE VIEW d.v AS SELECT 1 AS n; END IF; SELECT * FROM d.v, expect: [{n: 1}], description: "error: Not found: Table local:d.v"}
  - {name: a misplaced DECLARE, sql: SELECT 1; DECLARE x INT64, expect: ok, description: "error: scripts.test.yaml:"}
  - name: plain blocks take no room
    sql: |
      BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN 
      BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN BEGIN 
      END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; 
      END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; END; 
    expect: ok
  - {name: a stray BREAK, sql: BREAK, expect: ok, description: error}
  - {name: a variable with a name of ours, sql: DECLARE bqproof_id DEFAULT 7; SELECT bqproof_id, expect: [{bqproof_id: 7}]}
  - {name: DECLARE reads a written table, sql: "BEGIN DECLARE n DEFAULT d.entries(); DECLARE m DEFAULT n + d.entries(); INSERT d.log VALUES (m); END", given: {d.log: [{id: 9}]}, expect_tables: {d.log: [{id: 9}, {id: 2}]}}
  - {name: DECLARE at the top reads a written table, sql: "DECLARE n DEFAULT d.entries(); INSERT d.log VALUES (n)", given: *log, expect_tables: {d.log: [{id: 0}]}}
  - {name: a default dataset, sql: "SET @@dataset_id = 'b'; SELECT t.id + u.id AS n FROM t, a.t AS u", given: {a.t: [{id: 1}], b.t: [{id: 2}]}, expect: [{n: 3}]}
  - {name: a handler of a query that does not fit, sql: BEGIN SELECT 1 / 0; EXCEPTION WHEN ERROR THEN SELECT 'caught' AS s; END, expect: [{s: caught}]}
  - {name: a fixture's error is not handled, sql: BEGIN SELECT id FROM d.t; EXCEPTION WHEN ERROR THEN SELECT 1.0 AS id; END, given: {d.t: [{id: !sql 1 / 0}]}, expect: [{id: 1}], description: error}
  - {name: an expectation's error is not handled, sql: BEGIN SELECT 5 AS id; EXCEPTION WHEN ERROR THEN SELECT 'x' AS id; END, expect: {sql: SELECT 'x' AS id}, description: "error: does not fit"}
  - {name: an undeclared variable, sql: SET bqproof_verdicts = NULL, expect: ok, description: error}

  - {name: an expected error, sql: SELECT 1 / id FROM d.t, given: {d.t: [{id: 0}]}, error: division by zero}
  - {name: no error, sql: SELECT 1 / id FROM d.t, given: {d.t: [{id: 1}]}, error: division by zero, description: "fail: there was none"}
  - {name: an error in a fixture, sql: SELECT 1 / id FROM d.t, given: {d.t: [{id: !sql 1 / 0}]}, error: division by zero, description: error}
  - {name: an error in a fixture's query, sql: DECLARE x INT64; SELECT id FROM d.t, given: {d.t: {sql: SELECT 1 / 0 AS id}}, error: division by zero, description: error}
  - {name: a syntax error, sql: SELECT negative FROM, error: Syntax, description: "error: Syntax error"}
  - name: a gap is no expected error
    sql: CREATE TEMP FUNCTION f() RETURNS INT64 LANGUAGE js OPTIONS (library = ['gs://b/none.js']) AS 'return 1'; SELECT f()
    error: none.js
    description: "unsupported: not implemented locally"
  - name: a gap is not handled
    sql: |
      CREATE TEMP FUNCTION f() RETURNS INT64 LANGUAGE js OPTIONS (library = ['gs://b/none.js']) AS 'return 1';
      BEGIN SELECT f() AS n; EXCEPTION WHEN ERROR THEN SELECT 1 AS n; END
    expect: [{n: 1}]
    description: unsupported

  - {name: dynamic SQL, sql: "DECLARE n INT64; EXECUTE IMMEDIATE 'SELECT id + @k FROM d.t' INTO n USING 2 AS k; EXECUTE IMMEDIATE 'SELECT ? AS n' USING n", given: {d.t: [{id: 1}]}, expect: [{n: 3}]}
  - {name: a dynamic write, sql: "EXECUTE IMMEDIATE 'INSERT d.log VALUES (1)'", expect_tables: {d.log: [{id: 1}]}}
  - {name: computed SQL, sql: "EXECUTE IMMEDIATE 'DELETE d.' || LOWER('LOG') || ' WHERE TRUE'", given: {d.log: [{id: 1}]}, expect_tables: {d.log: []}}
  - {name: joined literals, sql: "EXECUTE IMMEDIATE ('SELECT id ' || CONCAT('FROM ', 'd.t'))", given: {d.t: [{id: 1}]}, expect: [{id: 1}]}
  - name: text from variables and parameters
    sql: |
      DECLARE name DEFAULT 'd.t';
      DECLARE text STRING;
      SET text = FORMAT('SELECT id + %d + ? AS n, "%%" AS sign FROM %s', @more, name);
      EXECUTE IMMEDIATE REPLACE(text, '+', '*') USING (5);
    params: {more: 3}
    given: {d.t: [{id: 2}]}
    expect: [{n: 30, sign: "%"}]
  - name: text that varies
    sql: |
      DECLARE text DEFAULT 'SELECT 1 AS id';
      FOR turn IN (SELECT * FROM UNNEST([1, 2])) DO
        BEGIN EXECUTE IMMEDIATE text; EXCEPTION WHEN ERROR THEN END;
        SET text = 'DELETE d.t WHERE TRUE';
      END FOR
    given: {d.t: [{id: 2}]}
    expect: [{id: 1}]
    expect_tables: {d.t: []}
  - {name: an export, sql: "EXPORT DATA OPTIONS (uri = 'gs://b/*') AS SELECT 1 AS n", expect: [{n: 1}]}
  - {name: a load, sql: "LOAD DATA INTO d.t FROM FILES (uris = ['gs://b/*'])", given: {"gs://b/*": [{id: 1}]}, expect_tables: {d.t: [{id: 1}]}}
  - {name: a grant, sql: "GRANT `roles/viewer` ON TABLE d.t TO 'user:a@example.com'", given: {d.t: [{id: 1}]}, expect_tables: {d.t: [{id: 1}]}}
  - {name: a dropped dataset, sql: DROP SCHEMA d CASCADE, given: *log, expect_tables: {d.log: {absent: true}, d.target: {absent: true}}}
  - {name: an unknown procedure, sql: CALL d.unknown(), expect: ok, description: "unsupported: body of the procedure"}
  - {name: a procedure that calls itself, sql: CALL d.itself(), expect: ok, description: "error: Out of stack space"}

  - name: out values
    procedure: d.count_down
    examples:
      - {args: [2], expect: {n: 0, turns: [2]}}
      - {args: [9], expect: {n: 6}}
      - {args: [9], expect: {n: 6, turns: []}, description: fail}
  - name: the same names inside and out
    sql: |
      DECLARE i, n INT64 DEFAULT 1;
      DECLARE turns ARRAY<INT64>;
      again: WHILE i > 0 DO CALL d.count_down(i, turns); END WHILE;
      SELECT i, n, turns;
    expect: [{i: 0, n: 1, turns: [1]}]
  - {name: a procedure's query, sql: CALL d.note(4), expect: [{id: 4, s: {id: 4}}], expect_tables: {d.log: [{id: 4}]}}
  - {name: out values need a normal exit, sql: DECLARE n INT64; BEGIN CALL d.half_done(n); EXCEPTION WHEN ERROR THEN END; SELECT n, expect: [{n: null}]}

  - name: steps append and replace
    sql: CREATE TEMP TABLE seen AS SELECT * FROM d.t; INSERT d.log SELECT SUM(id) FROM seen
    given: {d.t: [{id: 1}]}
    steps:
      - expect_tables: {d.log: [{id: 1}]}
      - {given: {d.t: [{id: 2}]}, expect_tables: {d.log: [{id: 1}, {id: 3}]}}
      - {replace: {d.t: [{id: 5}], d.log: [{id: 0}]}, expect_tables: {d.log: [{id: 0}, {id: 5}]}}
  - name: the first failing step
    sql: SELECT @n AS n
    description: "fail: step 2 (wrong): 1 row missing"
    steps:
      - {params: {n: 1}, expect: [{n: 1}]}
      - {name: wrong, params: {n: 2}, expect: [{n: 1}]}
      - {params: {n: 3}, expect: [{n: 3}]}
  - {name: an error in a step, steps: [{sql: SELECT 1}, {sql: SELECT 1 / 0}, {sql: SELECT 1, expect: ok}], description: "error: step 2: "}
  - name: a replay
    sql: CREATE TEMP TABLE seen AS SELECT * FROM d.t; INSERT d.log SELECT SUM(id) FROM seen
    replay_by: at
    given: {d.t: [{at: 10, id: 1}, {at: 9, id: 20}]}
    expect_tables: {d.log: [{id: 20}, {id: 21}]}
  - {name: a replay's result is its last, sql: IF (SELECT COUNT(*) FROM d.t) = 1 THEN SELECT 1 AS n; END IF, <<: &replay {replay_by: at, given: {d.t: [{at: 1, id: 1}, {at: 2, id: 2}]}}, expect: [{n: 1}], description: "fail: ran no query"}
  - {name: a replay's error is its last, sql: ASSERT (SELECT COUNT(*) FROM d.t) = 1 AS 'stop', <<: *replay, error: stop}
  - {name: a replay's error comes early, sql: ASSERT (SELECT COUNT(*) FROM d.t) = 2 AS 'stop', <<: *replay, error: stop, description: error}
  - {name: each turn of a replay starts afresh, sql: "DECLARE zone DEFAULT @@time_zone; SET @@time_zone = 'Asia/Tokyo'; BEGIN TRANSACTION; SELECT zone FROM d.t LIMIT 1", <<: *replay, expect: [{zone: UTC}]}
  - name: rows are computed when they arrive
    sql: SELECT COUNT(DISTINCT day) AS n FROM d.t
    steps:
      - {now: 2024-01-01, given: {d.t: [{day: !sql CURRENT_DATE()}]}}
      - {now: 2024-01-02, given: {d.t: [{day: !sql CURRENT_DATE()}]}, expect: [{n: 2}]}
  - name: a fixture does not follow a written table
    sql: INSERT d.log VALUES (2); SELECT * FROM d.t
    given: {d.t: {sql: SELECT id FROM d.log}, d.log: [{id: 1}]}
    expect: [{id: 1}]
    expect_tables: {d.log: any}
  - name: types that depend on a branch
    sql: CREATE TEMP TABLE x AS SELECT 1 AS n; IF FALSE THEN CREATE OR REPLACE TEMP TABLE x AS SELECT 1.0 AS n; END IF; SELECT * FROM x
    expect: {schema: {n: FLOAT64}, rows: [{n: 1}]}
    description: "fail: column n is INT64, not FLOAT64"
