# Revenue per SKU per hour, from orders that hold an array of items.
name: skus
source:
  topics: [orders]
  time: {field: createdAt}
streams:
  lines:
    unnest: {item: items}
    fields: {amount: item.price * item.quantity}
    where: status = 'PAID'
metrics:
  revenue:
    from: lines
    by: [item.sku]
    window: 1h
    values:
      revenue: sum(amount)
      units: sum(item.quantity)
      orders: count(distinct id)
