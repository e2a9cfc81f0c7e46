# A part of the built-in pipeline, small enough for a slow machine to stay within the transaction timeout of 10 seconds.
name: chaos
source:
  topics: [chaos-orders, chaos-imports]
  time: {field: eventTime, unit: ms, zone: Europe/Berlin, out-of-order: 20m, lateness: 1h}
  dedupe: {fields: [id], within: 12h}
metrics:
  orders:
    where: type = 'ORDER'
    by: [userId]
    window: {size: 2h, offset: 30m}
    keep: [windows, latest]
    values: {count: count(*), revenue: sum(amount)}
  days:
    by: [upper(channel)]
    window: {size: 1d}
    emit: live
    lateness: 6h
    values: {visitors: count(distinct ip)}
  visits:
    by: [userId]
    window: {gap: 30m}
    keep: [windows, latest]
    values: {pages: count(*)}
  top-symbols:
    by: [symbol]
    values: {count: count(*)}
    top: {n: 3, by: count}
targets:
  pager: {type: webhook, url: "http://127.0.0.1:8082", metrics: [top-symbols]}
