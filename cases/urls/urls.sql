CREATE FUNCTION web.parse_url(url STRING) AS (
  IF(REGEXP_CONTAINS(url, r'^[A-Za-z][A-Za-z0-9+.-]*://'),
    STRUCT(
      LOWER(REGEXP_EXTRACT(url, r'^([^:]+)')) AS scheme,
      LOWER(NET.HOST(url)) AS host,
      CAST(REGEXP_EXTRACT(url, r'^[^/]+//[^/?#]*:(\d+)(?:[/?#]|$)') AS INT64) AS port,
      IFNULL(REGEXP_EXTRACT(url, r'^[^/]+//[^/?#]*(/[^?#]*)'), '/') AS path,
      REGEXP_EXTRACT(url, r'^[^#?]*\?([^#]*)') AS query),
    NULL));

-- The first value of a query parameter: '' if it has none, and NULL if it is absent.
CREATE FUNCTION web.url_param(url STRING, name STRING) AS ((
  SELECT SUBSTR(pair, LENGTH(name) + 2)
  FROM UNNEST(SPLIT(web.parse_url(url).query, '&')) AS pair WITH OFFSET AS place
  WHERE SPLIT(pair, '=')[OFFSET(0)] = name
  ORDER BY place
  LIMIT 1));

CREATE AGGREGATE FUNCTION web.share_on(url STRING, host STRING NOT AGGREGATE) AS (
  SAFE_DIVIDE(COUNTIF(NET.HOST(url) = host), COUNT(url)));

CREATE FUNCTION web.first_or(items ANY TYPE, fallback ANY TYPE) AS (IFNULL(items[SAFE_OFFSET(0)], fallback));
