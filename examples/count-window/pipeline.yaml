# The average of every four readings of a sensor, however long they take to arrive.
name: sensors
source:
  topics: [readings]
  time: {field: at}
streams:
  batches:
    sequence: {by: [sensor]}
    fields:
      batch: row_number() / 4
      average: avg(celsius) over (rows 4)
    where: row_number() % 4 = 0
metrics:
  batch-average:
    from: batches
    by: [sensor, batch]
    values:
      celsius: last(average)
