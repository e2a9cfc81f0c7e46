CREATE TABLE auction (
  id BIGINT NOT NULL, category BIGINT NOT NULL, expires BIGINT NOT NULL,
  eventTime BIGINT NOT NULL,
  rowTime AS TO_TIMESTAMP_LTZ(eventTime, 3),
  WATERMARK FOR rowTime AS rowTime - INTERVAL '4' SECOND
) WITH ('topic' = 'auction', ${SOURCE});

CREATE TABLE bid (
  auction BIGINT NOT NULL, price BIGINT NOT NULL,
  eventTime BIGINT NOT NULL,
  rowTime AS TO_TIMESTAMP_LTZ(eventTime, 3),
  WATERMARK FOR rowTime AS rowTime - INTERVAL '4' SECOND
) WITH ('topic' = 'bid', ${SOURCE});

-- No auction lasts a second. That bound lets Flink expire the state of the join.
CREATE TABLE results (PRIMARY KEY (category) NOT ENFORCED)
WITH (${UPSERT_SINK}) AS
SELECT category, AVG(highest) AS average
FROM (
  SELECT a.category, MAX(b.price) AS highest
  FROM auction AS a JOIN bid AS b
  ON a.id = b.auction AND b.rowTime BETWEEN a.rowTime AND a.rowTime + INTERVAL '1' SECOND AND b.eventTime <= a.expires
  GROUP BY a.id, a.category)
GROUP BY category;
