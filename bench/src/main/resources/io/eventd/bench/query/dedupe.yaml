# The bids of each channel and minute, without those that were delivered again.
name: dedupe
source:
  topics: [redelivered-bid]
  time: {field: eventTime, unit: ms, out-of-order: 4s}
  dedupe: {fields: [id], within: 10m}
metrics:
  channels:
    where: price > 0
    by: [channel]
    window: 1m
    values:
      bids: count(*)
      total: sum(price)
