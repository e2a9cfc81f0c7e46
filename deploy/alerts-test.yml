# promtool test rules deploy/alerts-test.yml
rule_files: [alerts.yml]
tests:
  - name: a pipeline that keeps up is quiet, and one that falls behind and rejects events is not
    interval: 1m
    input_series:
      - {series: 'eventd_events_total{pipeline="good",outcome="counted"}', values: 0+6000x20}
      - {series: 'eventd_events_total{pipeline="good",outcome="dead_letter"}', values: 0+6x20}
      - {series: 'eventd_input_lag_records{pipeline="good",topic="in",partition="0"}', values: 200x20}
      - {series: 'eventd_clock_delay_seconds{pipeline="good"}', values: 2x20}
      - {series: 'eventd_events_total{pipeline="bad",outcome="counted"}', values: 0+6000x20}
      - {series: 'eventd_events_total{pipeline="bad",outcome="dead_letter"}', values: 0+600x20}
      - {series: 'eventd_input_lag_records{pipeline="bad",topic="in",partition="0"}', values: 0+9000x20}
      - {series: 'eventd_clock_delay_seconds{pipeline="bad"}', values: 600+60x20}
      - {series: 'eventd_checkpoint_interval_seconds{pipeline="good"}', values: 1x20}
      - {series: 'eventd_checkpoint_interval_seconds{pipeline="bad"}', values: 1x20}
    promql_expr_test:
      - expr: count by (alertname, pipeline) (ALERTS{alertstate="firing", pipeline!=""})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="EventdInputLag",pipeline="bad"}', value: 1}
          - {labels: '{alertname="EventdDeadLetters",pipeline="bad"}', value: 1}
          - {labels: '{alertname="EventdClockBehind",pipeline="bad"}', value: 1}
  - name: the limits follow the checkpoint interval
    interval: 1m
    input_series:
      - {series: 'eventd_checkpoint_interval_seconds{pipeline="infrequent"}', values: 900x20}
      - {series: 'eventd_checkpoint_age_seconds{pipeline="infrequent"}', values: 0+60x20}
      - {series: 'eventd_events_total{pipeline="infrequent",outcome="counted"}', values: 0+6000x20}
      - {series: 'eventd_input_lag_records{pipeline="infrequent",topic="in",partition="0"}', values: 0+6000x20}
      - {series: 'eventd_clock_delay_seconds{pipeline="infrequent"}', values: 100+60x20}
      - {series: 'eventd_checkpoint_interval_seconds{pipeline="stalled"}', values: 1x20}
      - {series: 'eventd_checkpoint_age_seconds{pipeline="stalled"}', values: 0+60x20}
    promql_expr_test:
      - expr: count by (alertname, pipeline) (ALERTS{alertstate="firing", pipeline!=""})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="EventdNoCheckpoints",pipeline="stalled"}', value: 1}
  - name: a service or a metric that disappears raises an alert
    interval: 1m
    input_series:
      - {series: 'up{job="eventd",service="jobmanager"}', values: 1x20}
      - {series: 'up{job="eventd",service="taskmanager"}', values: 1x20}
      - {series: 'up{job="eventd",service="projector"}', values: 1x6 stale}
      - {series: 'eventd_checkpoint_age_seconds{pipeline="shop"}', values: 1x6 stale}
    promql_expr_test:
      - expr: ALERTS
        eval_time: 6m
        exp_samples: []
      - expr: count by (alertname, service) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="EventdServiceAbsent",service="projector"}', value: 1}
          - {labels: '{alertname="EventdMetricsAbsent"}', value: 1}
