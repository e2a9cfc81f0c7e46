# Sales per province per hour. An order has only the province's code, and a table has its name.
name: provinces
sources:
  orders:
    topics: [orders]
    time: {field: createdAt}
  provinces:
    topics: [provinces]
    key: [code]
streams:
  named-orders:
    from: orders
    lookup:
      province: {table: provinces, key: [provinceCode]}
    fields:
      provinceName: coalesce(province.name, 'unknown')
metrics:
  sales:
    from: named-orders
    by: [provinceName]
    window: 1h
    values:
      orders: count(*)
      revenue: sum(amount)
