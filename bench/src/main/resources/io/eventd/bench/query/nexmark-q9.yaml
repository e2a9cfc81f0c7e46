# Each auction with its winning bid.
name: nexmark-q9
sources:
  bid:
    topics: [bid]
    time: {field: eventTime, unit: ms, out-of-order: 4s}
  auction:
    topics: [auction]
    key: [id]
    time: {field: eventTime, unit: ms, out-of-order: 4s}
streams:
  valid-bids:
    from: bid
    lookup:
      item: {table: auction, key: [auction]}
    where: eventTime <= item.expires
metrics:
  winning-bid:
    from: valid-bids
    by: [auction]
    values:
      itemName: first(item.itemName)
      description: first(item.description)
      initialBid: first(item.initialBid)
      reserve: first(item.reserve)
      auctionTime: first(item.eventTime)
      expires: first(item.expires)
      seller: first(item.seller)
      category: first(item.category)
      auctionExtra: first(item.extra)
      highest: max(price)
      bidBidder: max_by(bidder, price)
      bidTime: max_by(eventTime, price)
      bidExtra: max_by(extra, price)
