# The auction with the most bids in the last 10 seconds, every 2 seconds.
name: nexmark-q5
source:
  topics: [bid]
  time: {field: eventTime, unit: ms, out-of-order: 4s}
metrics:
  hot-auction:
    where: price > 0
    by: [auction]
    window: {size: 10s, slide: 2s}
    values:
      bids: count(*)
    top: {n: 1, by: bids}
