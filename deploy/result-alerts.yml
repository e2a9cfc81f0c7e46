# Example alerts on a pipeline's results, which prometheus.yml scrapes from the dashboard's /api/prometheus.
groups:
  - name: eventd-results
    rules:
      # The value `rate` of a metric named `error-rate`. Each of its groups is a separate alert.
      - alert: HighErrorRate
        expr: eventd_result_error_rate_rate > 0.05
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "The error rate is {{ $value | humanizePercentage }}."

      # A stale metric has no result series, so the alerts on it resolve. This one takes over.
      - alert: EventdResultsStale
        expr: eventd_results_up == 0 or up{job="eventd-results"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Prometheus gets no current results, so alerts on them cannot fire. `eventd status` gives the cause."

      - alert: EventdResultsOmitted
        expr: eventd_results_omitted > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.metric }} exceeds the limit of series, so alerts miss some groups. Add `having` or `top`."
