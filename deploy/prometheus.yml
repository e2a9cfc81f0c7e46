# Scrapes docker-compose.yml's services from a Prometheus container on the same network.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml
  - result-alerts.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  - job_name: eventd
    dns_sd_configs:
      - names: [jobmanager, taskmanager, projector]
        type: A
        port: 9400
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service

  - job_name: eventd-results
    metrics_path: /api/prometheus
    authorization:
      credentials_file: /var/lib/eventd-token/token
    static_configs:
      - targets: ["dashboard:8080"]
