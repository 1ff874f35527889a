SELECT customer, COUNT(*) AS orders, SUM(shop.with_tax(net)) AS revenue
FROM shop.orders
WHERE status = 'paid'
GROUP BY customer
