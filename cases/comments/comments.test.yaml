suite: comments
file: clean_comments.sql.tmpl
tables:
  forum.comment_stream:
    schema: {id: STRING, post_id: STRING, body: STRING, score: STRING, edited: STRING}
    defaults: {post_id: 7, body: hello, score: 1, edited: 1700000000}
  forum.comments:               # what the query is stored as. Locally, the checks read these rows.
    schema: {id: INT64, post_id: INT64, body: STRING, score: INT64, edited_at: TIMESTAMP}
    defaults: {post_id: 7, body: hello, score: 1, edited_at: 2023-11-14 22:13:20}
    rows: [{id: 1}, {id: 2, score: -3}]

checks:
  - name: stored comments
    table: forum.comments
    envs: [dev, prod]
    rules:
      - unique: [id]
      - not_null: [id, post_id, body]
      - {name: bodies are trimmed and not blank, condition: "body = TRIM(body) AND body != ''"}
      - {name: scores are plausible, condition: score BETWEEN -1000 AND 100000, severity: warn}

x-hello: &hello {post_id: 7, body: hello, score: 1, edited_at: 2023-11-14 22:13:20}

cases:
  - name: casts and trims
    given:
      forum.comment_stream: [{id: 1, body: "  hello ", score: -3}]
    expect: [{<<: *hello, id: 1, score: -3}]

  - name: a score that is no number counts as zero
    given:
      forum.comment_stream: [{id: 1, score: n/a}]
    expect: [{<<: *hello, id: 1, score: 0}]

  - name: keeps the latest version
    given:
      forum.comment_stream:
        - {id: 1, body: edited, edited: 1700000060}
        - {id: 1}
        - {id: 2}
        - {id: 2}
    expect:
      - {<<: *hello, id: 1, body: edited, edited_at: 2023-11-14 22:14:20}
      - {<<: *hello, id: 2}

  - name: a comment that was blanked is gone
    given:
      forum.comment_stream: [{id: 1}, {id: 1, body: " ", edited: 1700000060}]
    expect: []

  - name: one character is enough
    compare: {only: [body]}
    given:
      forum.comment_stream: [{id: 1, body: k}]
    expect: [{body: k}]

  - name: a bad id is typed as NULL
    cte: typed
    compare: {only: [id]}
    given: &bad-id
      forum.comment_stream: [{id: x1}, {id: 2}]
    expect: [{id: null}, {id: 2}]

  - name: and is then dropped
    compare: {only: [id]}
    given: *bad-id
    expect: [{id: 2}]

  - name: the least length is a setting
    vars: {min_comment_length: 3}
    compare: {only: [body]}
    given:
      forum.comment_stream: [{id: 1, body: ok}, {id: 2, body: yes}]
    expect: [{body: yes}]

  - name: a bad time stops the load
    given:
      forum.comment_stream: [{id: 1, edited: yesterday}]
    error: "Bad int64 value: yesterday"

  - name: what it gives has a key
    given:
      forum.comment_stream: [{id: 1}, {id: 1, edited: 1700000060}, {id: x}]
    rules: [{unique: [id]}, {not_null: [id]}]

  - name: the checks catch a comment that was stored twice
    check: stored comments
    given:
      forum.comments: [{id: 1}, {id: 1, body: edited}]
    expect: fail

  - name: an odd score only warns
    check: stored comments
    given:
      forum.comments: [{id: 1, score: 1000000}]
    expect: warn
