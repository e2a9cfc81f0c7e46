CREATE TABLE bid (
  auction BIGINT NOT NULL, bidder BIGINT NOT NULL, price BIGINT NOT NULL,
  eventTime BIGINT NOT NULL
) WITH ('topic' = 'bid', ${SOURCE});

-- Integer arithmetic is faster than the published DATE_FORMAT.
CREATE VIEW bids AS SELECT *, eventTime / 86400000 * 86400000 AS windowStart FROM bid;

CREATE TABLE results (PRIMARY KEY (windowStart) NOT ENFORCED)
WITH (${UPSERT_SINK}) AS
SELECT windowStart, windowStart + 86400000 AS windowEnd,
  COUNT(*) AS bids,
  COUNT(*) FILTER (WHERE price < 10000) AS lowBids,
  COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS mediumBids,
  COUNT(*) FILTER (WHERE price >= 1000000) AS highBids,
  COUNT(DISTINCT bidder) AS bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) AS lowBidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000) AS mediumBidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS highBidders,
  COUNT(DISTINCT auction) AS auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price < 10000) AS lowAuctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000) AS mediumAuctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) AS highAuctions
FROM bids
GROUP BY windowStart;
