# The bids of each minute, by the channel id that Nexmark's query 21 extracts from the URL.
name: regexp
source:
  topics: [bid]
  fields:
    channelId: regexp_extract(url, '(&|^)channel_id=([^&]*)', 2)
  time: {field: eventTime, unit: ms, out-of-order: 4s}
metrics:
  channels:
    where: price > 0
    by: [channelId]
    window: 1m
    values:
      bids: count(*)
      total: sum(price)
