# promtool test rules deploy/result-alerts-test.yml
rule_files: [result-alerts.yml]
tests:
  - name: only a rate that stays high for three minutes fires, and a stale metric replaces its alert
    interval: 1m
    input_series:
      - {series: 'eventd_result_error_rate_rate{pipeline="shop",service="api"}', values: 0.2x5 stale}
      - {series: 'eventd_result_error_rate_rate{pipeline="shop",service="web"}', values: 0.2 0.2 0.01 0.2 0.2 0.01 stale}
      - {series: 'eventd_results_up{pipeline="shop",metric="error-rate"}', values: 1x5 0x5}
    alert_rule_test:
      - {eval_time: 2m, alertname: HighErrorRate}
      - eval_time: 4m
        alertname: HighErrorRate
        exp_alerts:
          - exp_labels: {severity: critical, pipeline: shop, service: api}
            exp_annotations: {summary: The error rate is 20%.}
      - {eval_time: 9m, alertname: HighErrorRate}
      - eval_time: 9m
        alertname: EventdResultsStale
        exp_alerts:
          - exp_labels: {severity: critical, pipeline: shop, metric: error-rate}
            exp_annotations:
              summary: "Prometheus gets no current results, so alerts on them cannot fire. `eventd status` gives the cause."
