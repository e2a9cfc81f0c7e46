CREATE TABLE person (
  id BIGINT NOT NULL, name STRING,
  eventTime BIGINT NOT NULL,
  rowTime AS TO_TIMESTAMP_LTZ(eventTime, 3),
  WATERMARK FOR rowTime AS rowTime - INTERVAL '4' SECOND
) WITH ('topic' = 'person', ${SOURCE});

CREATE TABLE auction (
  seller BIGINT NOT NULL,
  eventTime BIGINT NOT NULL,
  rowTime AS TO_TIMESTAMP_LTZ(eventTime, 3),
  WATERMARK FOR rowTime AS rowTime - INTERVAL '4' SECOND
) WITH ('topic' = 'auction', ${SOURCE});

CREATE TABLE results WITH (${APPEND_SINK}) AS
SELECT p.id AS personId, p.name AS personName, MILLIS(p.window_start) AS windowStart, MILLIS(p.window_end) AS windowEnd
FROM (
  SELECT id, name, window_start, window_end
  FROM TABLE(TUMBLE(TABLE person, DESCRIPTOR(rowTime), INTERVAL '10' SECOND))
  GROUP BY id, name, window_start, window_end) AS p
JOIN (
  SELECT seller, window_start, window_end
  FROM TABLE(TUMBLE(TABLE auction, DESCRIPTOR(rowTime), INTERVAL '10' SECOND))
  GROUP BY seller, window_start, window_end) AS a
ON p.id = a.seller AND p.window_start = a.window_start AND p.window_end = a.window_end;
