-- Applies the day's last count of each product. A count of zero retires it.
MERGE warehouse.stock AS stock
USING (
  SELECT sku, quantity
  FROM warehouse.counts
  WHERE DATE(counted_at) = CURRENT_DATE()
  QUALIFY ROW_NUMBER() OVER (PARTITION BY sku ORDER BY counted_at DESC) = 1
) AS latest
ON stock.sku = latest.sku
WHEN MATCHED AND latest.quantity = 0 THEN DELETE
WHEN MATCHED AND latest.quantity != stock.quantity THEN
  UPDATE SET quantity = latest.quantity, changed_on = CURRENT_DATE()
WHEN NOT MATCHED AND latest.quantity != 0 THEN
  INSERT (sku, quantity, changed_on) VALUES (latest.sku, latest.quantity, CURRENT_DATE())
