# Freshness and volume of a partitioned table. Every read is narrowed to the partitions that it needs.
suite: traffic
now: 2024-03-10 00:30:00 UTC
tables:
  web.page_views:
    schema: {viewed_at: TIMESTAMP, path: STRING}
    partition: viewed_at
    require_partition_filter: true
    sql: | # a view an hour, for two weeks
      SELECT viewed_at, '/' AS path
      FROM UNNEST(GENERATE_TIMESTAMP_ARRAY('2024-02-25', '2024-03-10', INTERVAL 1 HOUR)) AS viewed_at

checks:
  - table: web.page_views
    envs: [dev, prod]
    partition: viewed_at
    last: 2d
    rules:
      - {name: views keep arriving, fresh: {column: viewed_at, within: 2h}}
      - {name: yesterday's volume is usual, drift: {by: viewed_at, window: 14, max_sigma: 4}}
      - not_null: [path]

cases:
  - name: a stalled load is caught
    check: views keep arriving
    now: 2024-03-10 02:30:00 UTC
    expect: fail

  - name: a day with one view is caught
    check: yesterday's volume is usual
    now: 2024-03-11 06:00:00 UTC
    expect: fail

  - name: a new table only warns
    check: yesterday's volume is usual
    now: 2024-02-28 06:00:00 UTC
    expect: warn
