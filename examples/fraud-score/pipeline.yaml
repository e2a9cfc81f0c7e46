# Scores each card with a model whenever its features change: scoring:metrics:card:current:<cardId>
name: scoring
models:
  risk: risk.onnx # written by train.py
source:
  topics: [payments]
  time: {field: time}
metrics:
  card:
    by: [cardId]
    window: {last: 24h}
    values:
      count10m: count(*) over (last 10m)
      spent24h: sum(amount)
      merchants1h: count(distinct merchant) over (last 1h)
      # Processors can differ in the seventh digit of a float.
      score: round(predict('risk', count10m, spent24h, merchants1h), 3)
