# Users who failed to log in three times in a row, with at most ten minutes between attempts.
name: logins
source:
  topics: [logins]
  time: {field: at}
streams:
  third-failures:
    sequence: {by: [userId], expire: 10m}
    fields:
      failures: streak(result = 'FAIL')
      firstIp: lag(ip, 2)
    where: failures = 3
metrics:
  alerts:
    from: third-failures
    by: [userId]
    window: 1h
    values:
      alerts: count(*)
      firstIp: first(firstIp)
