CREATE TABLE bid (
  auction BIGINT NOT NULL, price BIGINT NOT NULL,
  eventTime BIGINT NOT NULL
) WITH ('topic' = 'bid', ${SOURCE});

-- Integer arithmetic is faster than the published DATE_FORMAT.
CREATE VIEW bids AS SELECT *, eventTime / 86400000 * 86400000 AS windowStart FROM bid;

CREATE TABLE results (PRIMARY KEY (auction, windowStart) NOT ENFORCED)
WITH (${UPSERT_SINK}) AS
SELECT auction, windowStart, windowStart + 86400000 AS windowEnd,
  COUNT(*) AS bids,
  COUNT(*) FILTER (WHERE price < 10000) AS lowBids,
  COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS mediumBids,
  COUNT(*) FILTER (WHERE price >= 1000000) AS highBids,
  MIN(price) AS lowest, MAX(price) AS highest, AVG(price) AS average, SUM(price) AS total
FROM bids
GROUP BY auction, windowStart;
