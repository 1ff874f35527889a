suite: subscriptions
sources: [expiry.sql]
now: 2024-03-01 00:00:00 UTC
tables:
  billing.purchases:
    schema: {user_id: STRING, purchased_at: TIMESTAMP, days: INT64, refunded: BOOL}
    defaults: {days: 30, refunded: false}

cases:
  - name: expiry
    function: billing.expiry
    examples:
      - name: one purchase runs for its length
        args: [[{purchased_at: 2024-01-01, days: 30}]]
        expect: 2024-01-31
      - name: a renewal before the end stacks
        args: [[{purchased_at: 2024-01-01, days: 30}, {purchased_at: 2024-01-20, days: 30}]]
        expect: 2024-03-01
      - name: a purchase after a lapse starts afresh
        args: [[{purchased_at: 2024-01-01, days: 30}, {purchased_at: 2024-06-01 12:00:00, days: 7}]]
        expect: 2024-06-08 12:00:00
      - name: the order of purchases does not matter
        args: [[{purchased_at: 2024-01-20, days: 30}, {purchased_at: 2024-01-01, days: 30}]]
        expect: 2024-03-01
      - name: zones are respected
        args: [[{purchased_at: "2024-01-01 09:00:00+09:00", days: 1}]]
        expect: 2024-01-02 00:00:00 UTC
      - {name: no purchases, args: [[]], expect: null}
      - {name: an unknown history, args: [null], expect: null}
      - name: a length must be positive
        args: [[{purchased_at: 2024-01-01, days: 0}]]
        error: needs a positive length

  - name: who is active
    sql: SELECT * FROM billing.subscribers
    given:
      billing.purchases:
        - {user_id: stacked, purchased_at: 2024-01-15}
        - {user_id: stacked, purchased_at: 2024-01-16}
        - {user_id: lapsed, purchased_at: 2024-01-01}
        - {user_id: lapsed, purchased_at: 2024-02-20, refunded: true}
        - {user_id: just out, purchased_at: 2024-01-31}
    expect:
      - {user_id: stacked, expires_at: 2024-03-15, is_active: true}
      - {user_id: lapsed, expires_at: 2024-01-31, is_active: false}
      - {user_id: just out, expires_at: 2024-03-01, is_active: false}
