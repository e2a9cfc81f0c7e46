# The highest bid of every 10 seconds.
name: nexmark-q7
source:
  topics: [bid]
  time: {field: eventTime, unit: ms, out-of-order: 4s}
metrics:
  highest-bid:
    where: price > 0
    window: 10s
    values:
      highest: max(price)
      bidAuction: max_by(auction, price)
      bidBidder: max_by(bidder, price)
      bidTime: max_by(eventTime, price)
      bidExtra: max_by(extra, price)
