# Example alerts. Several services report on each pipeline, so the rules take one value for each.
groups:
  - name: eventd
    rules:
      - alert: EventdServiceDown
        expr: up{job="eventd"} == 0 or eventd_healthy == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is down or unhealthy. Its /healthz and its log give the cause."

      # A service that DNS no longer lists has no series, not even `up`. The names are those of prometheus.yml.
      - alert: EventdServiceAbsent
        expr: |
          absent(up{job="eventd", service="jobmanager"})
            or absent(up{job="eventd", service="taskmanager"})
            or absent(up{job="eventd", service="projector"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Prometheus finds no {{ $labels.service }} to scrape."
      - alert: EventdMetricsAbsent
        expr: absent(eventd_checkpoint_age_seconds > -Inf)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No service reports a committed checkpoint, so the alerts on lag and staleness cannot fire."
      - alert: EventdNoCheckpoints
        expr: |
          min by (pipeline) (eventd_checkpoint_age_seconds)
            > clamp_min(3 * max by (pipeline) (eventd_checkpoint_interval_seconds), 60)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pipeline }} commits no checkpoints, so its results are stale."

      - alert: EventdNoProjector
        expr: max by (pipeline) (eventd_kafka_up) unless max by (pipeline) (eventd_redis_up) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No service of {{ $labels.pipeline }} reaches Redis."

      - alert: EventdRedisEvicted
        expr: max by (pipeline) (eventd_redis_evicted) == 1
        labels: {severity: critical}
        annotations:
          summary: "Redis has evicted keys, so results of {{ $labels.pipeline }} may be missing."

      - alert: EventdInputLag
        expr: |
          sum by (pipeline) (max by (pipeline, topic, partition) (eventd_input_lag_records))
            > (60 + max by (pipeline) (eventd_checkpoint_interval_seconds))
              * (1 + sum by (pipeline) (max by (pipeline, outcome) (rate(eventd_events_total[5m]))))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} has more than a minute of input lag."

      - alert: EventdProjectorLag
        expr: min by (pipeline) (eventd_projector_lag_records) > 100000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Redis lacks {{ $value }} results of {{ $labels.pipeline }}."

      - alert: EventdClockBehind
        expr: |
          min by (pipeline) (eventd_clock_delay_seconds) > 600 + max by (pipeline) (eventd_checkpoint_interval_seconds)
            and max by (pipeline) (rate(eventd_events_total[5m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} reads events, but its watermark does not advance. `eventd status` names the partition."

      - alert: EventdDeadLetters
        expr: |
          max by (pipeline) (rate(eventd_events_total{outcome="dead_letter"}[5m]))
            > 0.01 * sum by (pipeline) (max by (pipeline, outcome) (rate(eventd_events_total[5m])))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} rejects over 1% of its events. `eventd dead-letters` gives the reasons."

      - alert: EventdRepairs
        expr: max by (pipeline) (increase(eventd_repairs_total[30m])) > 5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} keeps failing before it commits. Nothing is lost; look for restarts."

      - alert: EventdRedisRefilled
        expr: max by (pipeline) (increase(eventd_refills_total[15m])) > 0
        labels: {severity: info}
        annotations:
          summary: "Redis lost results of {{ $labels.pipeline }}, and was rebuilt from Kafka."
