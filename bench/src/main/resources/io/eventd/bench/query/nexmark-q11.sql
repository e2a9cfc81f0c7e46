CREATE TABLE bid (
  bidder BIGINT NOT NULL, price BIGINT NOT NULL,
  eventTime BIGINT NOT NULL,
  rowTime AS TO_TIMESTAMP_LTZ(eventTime, 3),
  WATERMARK FOR rowTime AS rowTime - INTERVAL '4' SECOND
) WITH ('topic' = 'bid', ${SOURCE});

CREATE VIEW bids AS SELECT bidder, rowTime FROM bid WHERE price > 0;

-- Flink also merges events that are exactly the gap apart, so its gap is one millisecond less.
CREATE TABLE results WITH (${APPEND_SINK}) AS
SELECT bidder, COUNT(*) AS bids, MILLIS(window_start) AS windowStart, MILLIS(window_end) + 1 AS windowEnd
FROM TABLE(SESSION(TABLE bids PARTITION BY bidder, DESCRIPTOR(rowTime), INTERVAL '9.999' SECOND))
GROUP BY bidder, window_start, window_end;
