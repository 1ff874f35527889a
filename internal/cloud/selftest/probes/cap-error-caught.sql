-- assumes: A statement that would pass the cap on bytes does not end a script that has a handler for it.
-- otherwise: One expensive check ends the run with no verdict.
-- cap: 1 MiB
-- refuted by: limit for bytes billed

DECLARE report STRING DEFAULT 'holds: but the statement was not refused, so no handler was tried';
CREATE TEMP TABLE numbers AS SELECT 1 AS n;
BEGIN
  -- BigQuery bills at least 10 MiB for this.
  SELECT SUM(n) FROM numbers;
EXCEPTION WHEN ERROR THEN
  ASSERT CONTAINS_SUBSTR(@@error.message, 'limit for bytes billed') AS 'the error is not known as that of the cap';
  SET report = 'holds';
END;
SELECT report;
