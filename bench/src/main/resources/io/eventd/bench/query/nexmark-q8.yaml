# The persons who registered and opened an auction in the same 10 seconds.
name: nexmark-q8
sources:
  person:
    topics: [person]
    fields: {personId: id}
    time: {field: eventTime, unit: ms, out-of-order: 4s}
  auction:
    topics: [auction]
    fields: {personId: seller}
    time: {field: eventTime, unit: ms, out-of-order: 4s}
metrics:
  new-sellers:
    from: [person, auction]
    by: [personId]
    window: 10s
    values:
      personName: max(name)
    having: personName is not null and count(seller) > 0
