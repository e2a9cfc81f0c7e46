# The pipeline of `eventd demo`: the metrics of the default pipeline, a lookup, a trailing window and an alert.
name: eventd
sources:
  orders:
    topics: [eventd-cleaned]
    time: {field: eventTime, unit: ms}
  assets:
    topics: [assets]
    key: [symbol]                   # a table: each record replaces the row with its key
streams:
  categorized-orders:
    from: orders
    lookup: {asset: {table: assets, key: [symbol]}}
    where: type = 'ORDER'
metrics:
  order-count:
    from: orders
    where: type = 'ORDER'
    by: [userId]
    window: 1m
    ttl: 24h                        # how long Redis keeps each window
    values: {count: count(*)}
  avg-latency:
    from: orders
    where: type = 'ORDER'
    window: {size: 5m, slide: 1m}
    ttl: 24h
    values:
      avgLatencyMs: floor(avg(_timestamp - _time))
      sampleCount: count(*)
  hot-product:
    from: orders
    where: type = 'ORDER' and symbol is not null
    by: [symbol]
    window: 1m
    ttl: 24h
    values: {orderCount: count(*), totalAmount: sum(amount), avgAmount: avg(amount)}
  category-sales:
    from: categorized-orders
    by: [asset.category, channel]
    window: 1m
    ttl: 24h
    values: {revenue: sum(amount), orders: count(*)}
  user-spending:
    from: orders
    where: type = 'ORDER'
    by: [userId]
    window: {last: 10m}             # a trailing window: always as of now
    values:
      spent10m: sum(amount)
      orders1m: count(*) over (last 1m)
  repeated-failures:
    from: orders
    where: status = 'FAILED'
    by: [userId]
    window: {last: 2m}
    values: {failures: count(*)}
    having: failures >= 3           # a result raises the alert, and its retraction resolves it
targets:
  alerts: {type: webhook, url: "${ALERT_URL}", metrics: [repeated-failures]}
