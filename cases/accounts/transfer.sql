CREATE PROCEDURE bank.transfer(payer STRING, payee STRING, amount NUMERIC, OUT remaining NUMERIC)
BEGIN
  SET remaining = (SELECT balance FROM bank.accounts WHERE owner = payer);
  IF amount = 0 THEN
    RETURN;
  ELSEIF amount < 0 OR remaining IS NULL OR remaining < amount THEN
    RAISE USING MESSAGE = FORMAT('%s cannot pay %t', payer, amount);
  END IF;

  BEGIN
    BEGIN TRANSACTION;
    UPDATE bank.accounts SET balance = balance - amount WHERE owner = payer;
    UPDATE bank.accounts SET balance = balance + amount WHERE owner = payee;
    ASSERT @@row_count = 1 AS 'no such payee';
    INSERT INTO bank.ledger (payer, payee, amount) VALUES (payer, payee, amount);
    COMMIT TRANSACTION;
  EXCEPTION WHEN ERROR THEN
    ROLLBACK TRANSACTION;
    RAISE;
  END;
  SET remaining = remaining - amount;
END;
