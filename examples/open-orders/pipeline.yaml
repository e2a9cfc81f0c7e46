# Open orders per status, from Debezium's changes to a database table.
name: open
source:
  topics: [shop.public.orders]
  changelog: debezium
  key: [id]
metrics:
  open-orders:
    where: status <> 'DELIVERED'
    by: [status]
    values:
      orders: count(*)
      value: sum(total)
      largest: max(total)
