CREATE TABLE bid (
  id BIGINT NOT NULL, auction BIGINT NOT NULL, bidder BIGINT NOT NULL, price BIGINT NOT NULL, extra STRING,
  eventTime BIGINT NOT NULL,
  rowTime AS TO_TIMESTAMP_LTZ(eventTime, 3),
  WATERMARK FOR rowTime AS rowTime - INTERVAL '4' SECOND
) WITH ('topic' = 'bid', ${SOURCE});

CREATE VIEW bids AS SELECT * FROM bid WHERE price > 0;

-- A window top-N retains one bid for each window, whereas the published join retains them all.
CREATE TABLE results WITH (${APPEND_SINK}) AS
SELECT price AS highest, auction AS bidAuction, bidder AS bidBidder, eventTime AS bidTime, extra AS bidExtra,
  MILLIS(window_start) AS windowStart, MILLIS(window_end) AS windowEnd
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY price DESC, id DESC) AS rowNumber
  FROM TABLE(TUMBLE(TABLE bids, DESCRIPTOR(rowTime), INTERVAL '10' SECOND)))
WHERE rowNumber <= 1;
