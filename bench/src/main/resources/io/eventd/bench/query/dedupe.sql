-- Keeping the first row by processing time needs one flag for each id, and is insert-only without mini-batches.
SET 'table.exec.mini-batch.enabled' = 'false';

CREATE TABLE bid (
  id STRING NOT NULL, price BIGINT NOT NULL, channel STRING NOT NULL,
  eventTime BIGINT NOT NULL,
  processingTime AS PROCTIME(),
  rowTime AS TO_TIMESTAMP_LTZ(eventTime, 3),
  WATERMARK FOR rowTime AS rowTime - INTERVAL '4' SECOND
) WITH ('topic' = 'redelivered-bid', ${SOURCE});

CREATE VIEW bids AS
SELECT channel, price, rowTime
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY processingTime) AS rowNumber FROM bid WHERE price > 0)
WHERE rowNumber = 1;

CREATE TABLE results WITH (${APPEND_SINK}) AS
SELECT channel, COUNT(*) AS bids, SUM(price) AS total, MILLIS(window_start) AS windowStart, MILLIS(window_end) AS windowEnd
FROM TABLE(TUMBLE(TABLE bids, DESCRIPTOR(rowTime), INTERVAL '1' MINUTE))
GROUP BY channel, window_start, window_end;
