suite: payments
file: settle.sql
tables:
  shop.orders: {schema: {id: INT64, total: NUMERIC}}
  shop.payments: {schema: {order_id: INT64, amount: NUMERIC}}
  shop.settled: {schema: {order_id: INT64, paid: NUMERIC, payments: INT64}, rows: []}

cases:
  - name: a payment waits for its order
    replay_by: arrives
    given:
      shop.payments: [{arrives: 1, order_id: 1, amount: 20}, {arrives: 3, order_id: 2, amount: 50}]
      shop.orders: [{arrives: 2, id: 1, total: 20}]
    expect_tables:
      shop.settled: [{order_id: 1, paid: 20, payments: 1}]

  - name: instalments add up
    replay_by: arrives
    given:
      shop.orders: [{arrives: 1, id: 1, total: 20}, {arrives: 4, id: 2, total: 20}]
      shop.payments:
        - {arrives: 2, order_id: 1, amount: 10.25}
        - {arrives: 3, order_id: 1, amount: 10.25}
        - {arrives: 5, order_id: 2, amount: 19.99}
    expect_tables:
      shop.settled: [{order_id: 1, paid: 20.5, payments: 2}]

  - name: a late second payment changes nothing
    replay_by: arrives
    given:
      shop.orders: [{arrives: 1, id: 1, total: 20}]
      shop.payments: [{arrives: 2, order_id: 1, amount: 20}, {arrives: 3, order_id: 1, amount: 20}]
    expect_tables:
      shop.settled: [{order_id: 1, paid: 20, payments: 1}]
