# Page views and unique visitors per product per minute.
name: clicks
source:
  topics: [clicks]
  time: {field: timestamp}
metrics:
  product-traffic:
    where: eventType = 'view'
    by: [productId]
    window: {size: 1m}
    values:
      views: count(*)
      visitors: count(distinct userId)
targets:
  # Off unless SEARCH_URL is set, for example to http://localhost:9200.
  search: {type: opensearch, url: "${SEARCH_URL:-}", index: clicks-metrics}
