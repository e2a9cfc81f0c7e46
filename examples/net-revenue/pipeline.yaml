# Net revenue per country per hour, from two topics whose fields have different names.
name: net
sources:
  orders:
    topics: [orders]
    time: {field: createdAt}
  refunds:
    topics: [refunds]
    fields:
      total: -amount
      country: market
      at: date || 'T' || time
    time: {field: at}
metrics:
  net-revenue:
    from: [orders, refunds]
    by: [country]
    window: 1h
    values:
      net: sum(total)
      refunds: count(*) filter (where _topic = 'refunds')
