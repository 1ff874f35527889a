suite: accounts
sources: [transfer.sql]
now: 2024-03-01 09:00:00 UTC
tables:
  bank.accounts:
    schema: {owner: STRING, balance: NUMERIC}
    rows: [{owner: payer, balance: 100}, {owner: payee, balance: 5}]
  bank.ledger:
    schema: {payer: STRING, payee: STRING, amount: NUMERIC, booked_at: TIMESTAMP DEFAULT CURRENT_TIMESTAMP()}
    rows: []

cases:
  - name: transfer
    procedure: bank.transfer
    examples:                 # a written table that is not listed is asserted unchanged
      - name: moves the money and books it
        args: [payer, payee, 30.5]
        expect: {remaining: 69.5}
        expect_tables:
          bank.accounts: [{owner: payer, balance: 69.5}, {owner: payee, balance: 35.5}]
          bank.ledger: [{payer: payer, payee: payee, amount: 30.5, booked_at: 2024-03-01 09:00:00}]
      - name: may empty the account
        args: [payer, payee, 100]
        expect: {remaining: 0}
        expect_tables: {bank.accounts: any, bank.ledger: any}
      - {name: nothing to pay, args: [payer, payee, 0], expect: {remaining: 100}}
      - {name: no overdraft, args: [payer, payee, 100.01], error: payer cannot pay 100.01}
      - {name: no negative amount, args: [payer, payee, -0.5], error: cannot pay}
      - {name: an unknown payer, args: [nobody, payee, 1], error: nobody cannot pay}
      - {name: an unknown payee rolls back, args: [payer, nobody, 1], error: no such payee}

  - name: there and back
    sql: |
      DECLARE remaining NUMERIC;
      CALL bank.transfer('payer', 'payee', 10, remaining);
      CALL bank.transfer('payee', 'payer', 0.5, remaining);
      SELECT remaining, COUNT(*) AS entries FROM bank.ledger;
    expect: [{remaining: 14.5, entries: 2}]
    expect_tables: {bank.accounts: any, bank.ledger: any}
