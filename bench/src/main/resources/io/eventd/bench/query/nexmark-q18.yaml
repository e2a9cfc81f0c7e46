# The last bid of each bidder for each auction.
name: nexmark-q18
source:
  topics: [bid]
  time: {field: eventTime, unit: ms, out-of-order: 4s}
metrics:
  last-bid:
    by: [bidder, auction]
    values:
      bidPrice: last(price)
      bidChannel: last(channel)
      bidUrl: last(url)
      bidTime: last(eventTime)
      bidExtra: last(extra)
