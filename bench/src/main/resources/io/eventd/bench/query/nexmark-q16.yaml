# The bids, distinct bidders and distinct auctions of each channel and day, in three price ranges.
name: nexmark-q16
source:
  topics: [bid]
  time: {field: eventTime, unit: ms, out-of-order: 4s}
metrics:
  channels:
    by: [channel]
    window: 1d
    emit: live
    values:
      lastMinute: date_format(max(eventTime), 'HH:mm')
      bids: count(*)
      lowBids: count(*) filter (where price < 10000)
      mediumBids: count(*) filter (where price >= 10000 and price < 1000000)
      highBids: count(*) filter (where price >= 1000000)
      bidders: count(distinct bidder)
      lowBidders: count(distinct bidder) filter (where price < 10000)
      mediumBidders: count(distinct bidder) filter (where price >= 10000 and price < 1000000)
      highBidders: count(distinct bidder) filter (where price >= 1000000)
      auctions: count(distinct auction)
      lowAuctions: count(distinct auction) filter (where price < 10000)
      mediumAuctions: count(distinct auction) filter (where price >= 10000 and price < 1000000)
      highAuctions: count(distinct auction) filter (where price >= 1000000)
