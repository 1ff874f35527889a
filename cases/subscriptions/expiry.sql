-- When a subscription runs out. A purchase made while one is active extends it; one made after a lapse starts afresh.
CREATE FUNCTION billing.expiry(purchases ARRAY<STRUCT<purchased_at TIMESTAMP, days INT64>>)
RETURNS TIMESTAMP
LANGUAGE js AS r"""
  const day = 24 * 60 * 60 * 1000;
  let expiry = null;
  for (const purchase of [...(purchases ?? [])].sort((a, b) => a.purchased_at - b.purchased_at)) {
    const days = Number(purchase.days);
    if (days <= 0) throw new Error(`a purchase needs a positive length, not ${days}`);
    expiry = Math.max(expiry ?? 0, purchase.purchased_at.getTime()) + days * day;
  }
  return expiry === null ? null : new Date(expiry);
""";

CREATE VIEW billing.subscribers AS
SELECT user_id, expires_at, expires_at > CURRENT_TIMESTAMP() AS is_active
FROM (
  SELECT user_id, billing.expiry(ARRAY_AGG(STRUCT(purchased_at, days))) AS expires_at
  FROM billing.purchases
  WHERE NOT refunded
  GROUP BY user_id);
