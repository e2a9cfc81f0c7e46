name: shop
flink: {parallelism.default: 2, execution.checkpointing.interval: 1s}
source:
  topics: [orders, refunds]
  format: csv
  columns: [id, t, k]
  separator: ";"
  decimal: comma
  nulls: [NULL, NA]
  start: 2024-01-01 08:00:00
  time: {field: t, unit: s, format: yyyy-MM-dd HH:mm, zone: Asia/Shanghai, out-of-order: 3s, lateness: 2m, idle: 40s}
  dedupe: {fields: [id], within: 10m}
metrics:
  ranked:
    where: k <> 'x'
    by: [k, "substring(id, 1, 2)"]
    window: {size: 2w, slide: 1w, offset: 6h}
    values: {n: count(*), last: max(t)}
    having: n > 1
    top: {n: 3, by: n, per: [k]}
    emit: live
    keep: [latest, windows]
  sliding: {window: {size: 5m, slide: 1m, offset: 10s}, values: {n: count(*)}, keep: latest, ttl: never}
  sessions: {by: k, window: {gap: 30m}, values: {n: count(*)}, lateness: 5s}
  total: {values: {n: count(*)}}
