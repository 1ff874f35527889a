WITH events AS (
  SELECT
    user_pseudo_id,
    event_name,
    TIMESTAMP_MICROS(event_timestamp) AS happened_at,
    device.category AS device,
    (SELECT value.int_value FROM UNNEST(event_params) WHERE key = 'ga_session_id') AS session_id,
    (SELECT value.string_value FROM UNNEST(event_params) WHERE key = 'page_location') AS page
  FROM `acme.analytics.events_*`
  WHERE _TABLE_SUFFIX BETWEEN FORMAT_DATE('%Y%m%d', @first_day) AND FORMAT_DATE('%Y%m%d', @last_day)
)
SELECT
  user_pseudo_id,
  session_id,
  MIN(device) AS device,
  TIMESTAMP_DIFF(MAX(happened_at), MIN(happened_at), SECOND) AS seconds,
  ARRAY_AGG(IF(event_name = 'page_view', page, NULL) IGNORE NULLS ORDER BY happened_at) AS pages,
  ARRAY_AGG(DISTINCT event_name) AS kinds
FROM events
WHERE session_id IS NOT NULL
GROUP BY user_pseudo_id, session_id
ORDER BY seconds DESC, user_pseudo_id
