suite: comments
file: clean_comments.sql.tmpl
tables:
  forum.comment_stream:
    schema: {id: STRING, post_id: STRING, body: STRING, score: STRING, edited: STRING}
    defaults: {post_id: 7, body: hello, score: 1, edited: 1700000000}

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
