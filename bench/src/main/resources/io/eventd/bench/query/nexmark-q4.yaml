# The average winning price in each category.
# A metric cannot aggregate another metric, so this one sums the amounts by which each auction's highest bid rises.
name: nexmark-q4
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
  raises:
    from: valid-bids
    sequence: {by: [auction], expire: 1s}
    fields:
      category: item.category
      highest: max(price) over (rows 1000)
      raise: highest - coalesce(lag(highest), 0)
      isFirst: row_number() = 1
    where: raise > 0
metrics:
  winning-price:
    from: raises
    by: [category]
    values:
      average: floor(sum(raise) / count_if(isFirst))
