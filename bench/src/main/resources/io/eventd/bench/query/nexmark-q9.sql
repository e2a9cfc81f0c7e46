CREATE TABLE auction (
  id BIGINT NOT NULL, itemName STRING, description STRING, initialBid BIGINT, reserve BIGINT,
  expires BIGINT NOT NULL, seller BIGINT, category BIGINT, extra STRING,
  eventTime BIGINT NOT NULL,
  rowTime AS TO_TIMESTAMP_LTZ(eventTime, 3),
  WATERMARK FOR rowTime AS rowTime - INTERVAL '4' SECOND
) WITH ('topic' = 'auction', ${SOURCE});

CREATE TABLE bid (
  id BIGINT NOT NULL, auction BIGINT NOT NULL, bidder BIGINT NOT NULL, price BIGINT NOT NULL, extra STRING,
  eventTime BIGINT NOT NULL,
  rowTime AS TO_TIMESTAMP_LTZ(eventTime, 3),
  WATERMARK FOR rowTime AS rowTime - INTERVAL '4' SECOND
) WITH ('topic' = 'bid', ${SOURCE});

-- No auction lasts a second. That bound lets Flink expire the state of the join.
CREATE TABLE results (PRIMARY KEY (auction) NOT ENFORCED)
WITH (${UPSERT_SINK}) AS
SELECT auction, itemName, description, initialBid, reserve, auctionTime, expires, seller, category, auctionExtra,
  highest, bidBidder, bidTime, bidExtra
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY highest DESC, bidId DESC) AS rowNumber
  FROM (
    SELECT a.id AS auction, a.itemName, a.description, a.initialBid, a.reserve, a.eventTime AS auctionTime, a.expires,
      a.seller, a.category, a.extra AS auctionExtra,
      b.id AS bidId, b.price AS highest, b.bidder AS bidBidder, b.eventTime AS bidTime, b.extra AS bidExtra
    FROM auction AS a JOIN bid AS b
    ON a.id = b.auction AND b.rowTime BETWEEN a.rowTime AND a.rowTime + INTERVAL '1' SECOND AND b.eventTime <= a.expires))
WHERE rowNumber <= 1;
