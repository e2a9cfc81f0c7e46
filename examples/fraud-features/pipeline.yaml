# Features for a fraud model, which reads one key for each card: fraud:metrics:card:current:<cardId>
# The values are right as of now. They fall as payments age out, and the key is deleted after 24 hours without one.
name: fraud
source:
  topics: [payments]
  time: {field: time}
  dedupe: {fields: [paymentId], within: 10m}
metrics:
  card:
    by: [cardId]
    window: {last: 24h}
    values:
      payments10m: count(*) over (last 10m)
      payments1h: count(*) over (last 1h)
      declined1h: count(*) filter (where not approved) over (last 1h)
      countries1h: count(distinct country) over (last 1h)
      payments24h: count(*)
      spent24h: sum(amount) filter (where approved)
      largestAt24h: max_by(merchant, amount)
