# Orders per hour, and those that were not paid within 15 minutes.
name: reconciliation
sources:
  orders:
    topics: [orders]
    time: {field: createdAt}
  payments:
    topics: [payments]
    time: {field: paidAt}
streams:
  settled:
    from: orders
    join:
      payment: {from: payments, match: id = payment.orderId, within: 15m}
metrics:
  settlement:
    from: settled
    window: 1h
    values:
      orders: count(*)
      unpaid: count(*) filter (where payment is null)
      paid: sum(payment.amount)
  unpaid-orders:
    from: settled
    where: payment is null
    by: [id]
    window: 1h
    values:
      due: sum(total)
