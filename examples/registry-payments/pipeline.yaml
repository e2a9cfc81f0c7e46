# Total revenue per payment method, from a topic whose Avro schemas are in a registry.
# A container file holds its own schema, so `run` on events.avro does not contact the registry.
name: registry-payments
source:
  topics: [payments]
  format: avro
  registry:
    url: ${REGISTRY_URL:-http://localhost:8081}
  time: {field: paidAt}
metrics:
  revenue:
    by: [method]
    values:
      payments: count(*)
      revenue: sum(amount)
