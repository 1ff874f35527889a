-- Runs whenever either stream delivers. An order is settled once, by the payments that have arrived when they first cover it.
INSERT INTO shop.settled (order_id, paid, payments)
SELECT o.id, SUM(p.amount), COUNT(*)
FROM shop.orders AS o
JOIN shop.payments AS p ON p.order_id = o.id
WHERE o.id NOT IN (SELECT order_id FROM shop.settled)
GROUP BY o.id, o.total
HAVING SUM(p.amount) >= o.total
