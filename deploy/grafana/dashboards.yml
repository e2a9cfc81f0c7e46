apiVersion: 1
providers:
  - {name: eventd, type: file, options: {path: /etc/eventd-dashboards}}
