# Exact revenue per country and payment method, from Avro records.
name: payments
source:
  topics: [payments]
  format: avro
  schema: payment.avsc
  time: {field: paidAt}
metrics:
  revenue:
    by: [customer.country, method]
    window: 1m
    values:
      payments: count(*)
      revenue: sum(amount)
      coupons: count(coupon)
