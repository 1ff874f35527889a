# yaml-language-server: $schema=../.bqproof/suite.schema.json
suite: shop
cases:
  - name: adds tax
    function: shop.with_tax
    examples:
      - {args: [10], expect: 12}
      - {args: [0], expect: 0}
      - {args: [null], expect: null}
      - {args: [-1], error: negative}

  - name: revenue counts only paid orders
    file: ../sql/revenue.sql
    given:
      shop.orders:                      # a column that is left out has its default, or else NULL
        - {id: 1, customer: ann, net: 10}
        - {id: 2, customer: ann, net: 2.5}
        - {id: 3, customer: bo, net: 99, status: refunded}
    expect:
      - {customer: ann, orders: 2, revenue: 15}
