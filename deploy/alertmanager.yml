# Posts every alert, and its resolution, to one webhook. docker-compose.yml writes ALERT_WEBHOOK_URL to the file.
route:
  receiver: webhook
  group_by: [alertname, pipeline]
  group_wait: 5s
  group_interval: 30s

receivers:
  - name: webhook
    webhook_configs:
      - url_file: /tmp/webhook-url
