CREATE TABLE bid (
  price BIGINT NOT NULL, url STRING,
  eventTime BIGINT NOT NULL,
  rowTime AS TO_TIMESTAMP_LTZ(eventTime, 3),
  WATERMARK FOR rowTime AS rowTime - INTERVAL '4' SECOND
) WITH ('topic' = 'bid', ${SOURCE});

CREATE VIEW bids AS
SELECT REGEXP_EXTRACT(url, '(&|^)channel_id=([^&]*)', 2) AS channelId, price, rowTime FROM bid WHERE price > 0;

CREATE TABLE results WITH (${APPEND_SINK}) AS
SELECT channelId, COUNT(*) AS bids, SUM(price) AS total, MILLIS(window_start) AS windowStart, MILLIS(window_end) AS windowEnd
FROM TABLE(TUMBLE(TABLE bids, DESCRIPTOR(rowTime), INTERVAL '1' MINUTE))
GROUP BY channelId, window_start, window_end;
