CREATE TABLE bid (
  auction BIGINT NOT NULL, price BIGINT NOT NULL,
  eventTime BIGINT NOT NULL,
  rowTime AS TO_TIMESTAMP_LTZ(eventTime, 3),
  WATERMARK FOR rowTime AS rowTime - INTERVAL '4' SECOND
) WITH ('topic' = 'bid', ${SOURCE});

CREATE VIEW bids AS SELECT auction, rowTime FROM bid WHERE price > 0;

CREATE TABLE results WITH (${APPEND_SINK}) AS
SELECT auction, bids, rowNumber, MILLIS(window_start) AS windowStart, MILLIS(window_end) AS windowEnd
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY bids DESC, auction) AS rowNumber
  FROM (
    SELECT auction, window_start, window_end, COUNT(*) AS bids
    FROM TABLE(HOP(TABLE bids, DESCRIPTOR(rowTime), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
    GROUP BY auction, window_start, window_end))
WHERE rowNumber <= 1;
