# The default pipeline of `eventd chaos`. Event time advances by one hour per second, except in `clicks`.
name: chaos
sources:
  orders:
    topics: [chaos-orders, chaos-imports]
    time: {field: eventTime, unit: ms, zone: Europe/Berlin, out-of-order: 20m, lateness: 1h}
    dedupe: {fields: [id], within: 12h}
  refunds:
    topics: [chaos-refunds]
    format: avro
    registry: {url: "http://127.0.0.1:8081"}   # replaced by the cluster's own, like every address
    fields: {amount: -amount, userId: customer, channel: lower(_headers.channel)}
    time: {field: refundedAt, zone: Europe/Berlin, out-of-order: 40m, lateness: 30m}
    dedupe: {fields: [id], within: 6h}
  shipments:
    topics: [chaos-shipments]
    format: protobuf
    registry: {url: "http://127.0.0.1:8081"}
    time: {field: shipped_at, zone: Europe/Berlin, out-of-order: 30m, lateness: 2h}
  customers:
    topics: [chaos-customers]
    changelog: debezium
    key: [id]
    time: {zone: Europe/Berlin}
  clicks:
    topics: [chaos-clicks]
    fields: {clickedAt: _timestamp - delayMs}
    time: {field: clickedAt, unit: ms, zone: Europe/Berlin, out-of-order: 1s, lateness: 5s}
    dedupe: {fields: [id], within: 1m}
streams:
  enriched:
    from: orders
    lookup: {customer: {table: customers, key: [userId]}}
  settled:
    from: enriched
    join: {refund: {from: refunds, match: userId = refund.userId, within: 1h}}
  attempts:
    from: orders
    sequence: {by: [userId], expire: 3h}
    fields: {failures: "streak(status = 'FAILED')", recentTotal: sum(amount) over (rows 3)}
    where: failures > 0
  navigation:
    from: clicks
    sequence: {by: [userId], expire: 10s}
    fields: {previousPage: lag(page)}
  payments:
    from: [orders, refunds]
    where: coalesce(status, 'PAID') = 'PAID'
  lines:
    from: orders
    unnest: {item: items}
    fields: {sku: item.sku, quantity: item.quantity, total: item.price * item.quantity}
    where: type = 'ORDER'
  parcels:
    from: shipments
    unnest: {parcel: parcels}
    fields: {sku: parcel.sku, quantity: parcel.quantity}
metrics:
  orders:
    from: orders
    where: type = 'ORDER'
    by: [userId]
    window: {size: 2h, offset: 30m}
    keep: [windows, latest]
    values: {count: count(*), revenue: sum(amount)}
  prices:
    from: orders
    where: type = 'ORDER' and symbol is not null
    by: [symbol]
    window: {size: 5h, slide: 2h}
    values:
      average: avg(amount)
      least: min(amount)
      greatest: max(amount)
      spread: stddev(amount)
      open: first(amount)
      close: last(amount)
      bestBuyer: max_by(userId, amount)
      cheapestBuyer: min_by(userId, amount)
  days:
    from: orders
    by: [upper(channel)]
    window: {size: 1d}
    emit: live
    lateness: 6h
    values:
      visitors: count(distinct ip)
      failureRate: round(count(*) filter (where status = 'FAILED') / count(*), 4)
  weeks:
    from: orders
    window: {size: 1w, zone: Asia/Shanghai}
    emit: live
    ttl: never
    values:
      visitors: approx_count_distinct(ip)
      p99: percentile(attributes.latencyMs, 0.99)
  months:
    from: orders
    window: {size: 1mo}
    emit: live
    values: {count: count(*)}
  visits:
    from: orders
    by: [userId]
    window: {gap: 30m}
    keep: [windows, latest]
    values: {pages: count(*), symbols: "recent(symbol, 3)"}
  baskets:
    from: orders
    where: channel = 'app'
    by: [symbol]
    window: {gap: 10m}
    emit: live
    keep: [latest]
    values: {count: count(*)}
  top-buyers:
    from: orders
    where: type = 'ORDER'
    by: [channel, userId]
    window: {size: 3h, slide: 1h}
    emit: live
    values: {revenue: sum(amount)}
    top: {n: 3, by: revenue, per: [channel]}
  big-spenders:
    from: orders
    by: [userId]
    window: {size: 6h}
    emit: live
    values: {average: avg(amount)}
    having: average > 550
  totals:
    from: orders
    by: [symbol]
    values: {count: count(*), revenue: sum(amount), buyers: count(distinct userId)}
  top-symbols:
    from: orders
    by: [symbol]
    values: {count: count(*)}
    top: {n: 3, by: count}
  net-revenue:
    from: payments
    by: [channel]
    window: {size: 3h}
    values:
      net: sum(amount)
      refunds: count_if(amount < 0)
      reasons: count(reason)
      customers: count(distinct userId, _topic)
  skus:
    from: lines
    by: [item.sku]
    window: {size: 4h}
    values:
      revenue: sum(total)
      variance: variance(total)
      lastPrice: last(item.price)
      gifts: bool_or(array_contains(item.tags, 'gift'))
  least-moved:
    from: [lines, parcels]
    by: [sku]
    window: {size: 6h, slide: 3h}
    values: {units: sum(quantity)}
    top: {n: 3, by: units, order: ascending}
  carriers:
    from: shipments
    by: [carrier]
    values:
      parcels: sum(cardinality(parcels))
      insured: count_if(insured)
      lastDay: max(date_trunc('day', _time))
  tiers:
    from: customers
    by: [tier]
    values: {customers: count(*), balance: sum(balance), richest: "max_by(id, balance)"}
  tier-revenue:
    from: enriched
    by: [customer.tier]
    window: {size: 3h}
    values: {revenue: sum(amount)}
  unrefunded:
    from: settled
    where: refund is null
    by: [userId]
    window: {size: 2h}
    keep: [windows, latest]
    values: {count: count(*), largest: max(amount)}
  refund-rates:
    from: settled
    by: [customer.tier]
    values: {orders: count(*), refunded: sum(refund.amount)}
    top: {n: 2, by: orders}
  failure-streaks:
    from: attempts
    by: [failures]
    window: {size: 4h, slide: 2h}
    emit: live
    values: {users: count(distinct userId), recentTotal: sum(recentTotal)}
  activity:
    from: clicks
    by: [userId]
    window: {last: 12s}
    values:
      clicks: count(*)
      clicks3s: count(*) over (last 3s)
      pages6s: count(distinct page) over (last 6s)
      lastPage: last(page)
  busy-users:
    from: clicks
    by: [page, userId]
    window: {last: 8s, step: 2s}
    values: {clicks: count(*)}
    having: clicks > 1
    top: {n: 3, by: clicks, per: [page]}
  dwell-times:
    from: clicks
    by: [page]
    window: {last: 1m}
    values: {total: sum(dwellMs), longest10s: max(dwellMs) over (last 10s)}
  transitions:
    from: navigation
    by: [previousPage, page]
    window: {last: 10s}
    values: {clicks: count(*), users: count(distinct userId)}
targets:
  pager: {type: webhook, url: "http://127.0.0.1:8082", metrics: [tier-revenue, carriers, busy-users]}
