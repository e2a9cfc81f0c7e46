-- Emit only the last change of a key in each mini-batch.
SET 'table.exec.deduplicate.mini-batch.compact-changes-enabled' = 'true';

CREATE TABLE bid (
  auction BIGINT NOT NULL, bidder BIGINT NOT NULL, price BIGINT NOT NULL, channel STRING, url STRING, extra STRING,
  eventTime BIGINT NOT NULL,
  rowTime AS TO_TIMESTAMP_LTZ(eventTime, 3),
  WATERMARK FOR rowTime AS rowTime - INTERVAL '4' SECOND
) WITH ('topic' = 'bid', ${SOURCE});

CREATE TABLE results (PRIMARY KEY (bidder, auction) NOT ENFORCED)
WITH (${UPSERT_SINK}) AS
SELECT bidder, auction, price AS bidPrice, channel AS bidChannel, url AS bidUrl, eventTime AS bidTime, extra AS bidExtra
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY rowTime DESC) AS rowNumber FROM bid)
WHERE rowNumber <= 1;
