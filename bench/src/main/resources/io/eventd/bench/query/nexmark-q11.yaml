# The number of bids in each session of a bidder.
name: nexmark-q11
source:
  topics: [bid]
  time: {field: eventTime, unit: ms, out-of-order: 4s}
metrics:
  sessions:
    where: price > 0
    by: [bidder]
    window: {gap: 10s}
    values:
      bids: count(*)
