# The ten highest bids of each auction. A ranking ranks groups, so each bid is a group.
name: nexmark-q19
source:
  topics: [bid]
  time: {field: eventTime, unit: ms, out-of-order: 4s}
metrics:
  top-bids:
    by: [auction, id]
    values:
      bidPrice: max(price)
      bidBidder: max(bidder)
      bidChannel: max(channel)
      bidUrl: max(url)
      bidTime: max(eventTime)
      bidExtra: max(extra)
    top: {n: 10, by: bidPrice, per: [auction]}
