CREATE TABLE raw.sales (
  id INT64 NOT NULL,
  sold_at TIMESTAMP,
  currency STRING DEFAULT 'EUR',
  is_test BOOL DEFAULT FALSE,
  lines ARRAY<STRUCT<sku STRING, quantity INT64, price NUMERIC>>
);

CREATE VIEW staging.sale_lines AS
SELECT sale.id, DATE(sale.sold_at, 'Europe/Berlin') AS day, sale.currency, line.sku, line.quantity * line.price AS amount
FROM raw.sales AS sale, sale.lines AS line
WHERE NOT sale.is_test;

CREATE VIEW staging.euro_lines AS
SELECT lines.id, lines.day, lines.sku, ROUND(lines.amount / IF(lines.currency = 'EUR', 1, rates.per_euro), 2) AS euros
FROM staging.sale_lines AS lines
LEFT JOIN raw.rates ON rates.currency = lines.currency AND rates.day = lines.day;

CREATE VIEW marts.daily_revenue AS
SELECT day, COUNT(DISTINCT id) AS sales, SUM(euros) AS euros, SUM(SUM(euros)) OVER (ORDER BY day) AS euros_to_date
FROM staging.euro_lines
GROUP BY day;

CREATE TABLE FUNCTION marts.best_sellers(since DATE) AS
SELECT sku, RANK() OVER (ORDER BY SUM(euros) DESC) AS place
FROM staging.euro_lines
WHERE day >= since
GROUP BY sku;
