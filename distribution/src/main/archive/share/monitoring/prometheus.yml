# A Prometheus for three replicas. Put their hosts below, and alerts.yml, ca.pem and monitor.password beside this file.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: weft
    scheme: https
    tls_config: {ca_file: ca.pem}
    basic_auth: {username: monitor, password_file: monitor.password}
    static_configs:
      - targets: ["a.example:7680", "b.example:7680", "c.example:7680"]

# To be told of an alert, name your Alertmanager:
#alerting:
#  alertmanagers:
#    - static_configs:
#        - targets: ["localhost:9093"]
