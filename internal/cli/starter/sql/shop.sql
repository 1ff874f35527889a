CREATE TABLE shop.orders (
  id INT64 NOT NULL,
  customer STRING,
  status STRING DEFAULT 'paid',
  net NUMERIC
);

CREATE FUNCTION shop.with_tax(net NUMERIC) AS (
  IF(net < 0, ERROR('a price cannot be negative'), ROUND(net * 1.2, 2))
);
