# The bids and prices of each auction and day.
name: nexmark-q17
source:
  topics: [bid]
  time: {field: eventTime, unit: ms, out-of-order: 4s}
metrics:
  auctions:
    by: [auction]
    window: 1d
    emit: live
    values:
      bids: count(*)
      lowBids: count(*) filter (where price < 10000)
      mediumBids: count(*) filter (where price >= 10000 and price < 1000000)
      highBids: count(*) filter (where price >= 1000000)
      lowest: min(price)
      highest: max(price)
      average: floor(avg(price))
      total: sum(price)
