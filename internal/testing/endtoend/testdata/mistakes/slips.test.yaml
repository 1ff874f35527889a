cases:
  - name: a misspelt key
    sql: SELECT COUNT(*) AS n FROM d.t WHERE status != 'refunded'
    given:
      d.t:
        - {status: paid}
        - {staus: cancelled} # want: "staus" is nearly "status", which the SQL names
    expect: [{n: 1}]
  - name: both are named
    sql: SELECT COUNT(send) + COUNT(sent) AS n FROM d.t
    given: {d.t: [{send: 1}, {sent: 1}]}
    expect: [{n: 2}]
  - name: they stand side by side
    sql: SELECT COUNT(send) AS n FROM d.t
    given: {d.t: [{send: 1, sent: 1}, {}, {}]}
    expect: [{n: 1}]
  - name: they are numbered
    sql: SELECT COUNT(line1) AS n FROM d.t
    given: {d.t: [{line1: a}, {line2: b}]}
    expect: [{n: 1}]
