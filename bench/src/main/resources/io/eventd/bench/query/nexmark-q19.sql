CREATE TABLE bid (
  id BIGINT NOT NULL,
  auction BIGINT NOT NULL, bidder BIGINT NOT NULL, price BIGINT NOT NULL, channel STRING, url STRING, extra STRING,
  eventTime BIGINT NOT NULL
) WITH ('topic' = 'bid', ${SOURCE});

-- A new bid changes every rank below it. The sink's buffer writes only the last change of each rank.
CREATE TABLE results (PRIMARY KEY (auction, rowNumber) NOT ENFORCED)
WITH (${UPSERT_SINK}, 'sink.buffer-flush.max-rows' = '100000', 'sink.buffer-flush.interval' = '1s') AS
SELECT auction, rowNumber, id, price AS bidPrice, bidder AS bidBidder, channel AS bidChannel, url AS bidUrl,
  eventTime AS bidTime, extra AS bidExtra
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, id) AS rowNumber FROM bid)
WHERE rowNumber <= 10;
