# A whole pipeline on one machine. docs/operations.md lists the variables.
name: eventd

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

# Java's DNS cache has a short TTL, because a recreated container gets a new address.
x-environment: &environment
  KAFKA_BOOTSTRAP: kafka:19092
  REDIS_URI: redis://redis:6379
  SEARCH_URL: ${SEARCH_URL:-}
  HOOK_URL: ${HOOK_URL:-}
  EVENTD_LOG: ${EVENTD_LOG:-}
  EVENTD_JAVA_OPTS: -Xmx1g -Dsun.net.inetaddr.ttl=1 -Dsun.net.inetaddr.negative.ttl=1 ${EVENTD_JAVA_OPTS:-}

x-pipeline: &pipeline /etc/eventd/${EVENTD_PIPELINE_FILE:-eventd.yaml}

x-healthcheck: &healthcheck
  test: [CMD, healthy, "9400"]
  interval: 5s
  timeout: 5s
  retries: 3
  start_period: 5m

x-eventd: &eventd
  <<: *service
  image: ${EVENTD_IMAGE:-eventd:local}
  pull_policy: never
  environment: *environment
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  healthcheck: *healthcheck
  volumes:
    - &state-volume state:/var/lib/eventd
    # The directory is mounted, because a container keeps the old inode of a mounted file that an editor replaces.
    - &pipeline-volume ${EVENTD_PIPELINE_DIR:-./examples}:/etc/eventd:ro

services:
  kafka:
    <<: *service
    image: ${KAFKA_IMAGE:-apache/kafka:4.2.2}
    ports: ["127.0.0.1:${KAFKA_PORT:-9092}:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    stop_grace_period: 1m
    environment:
      CLUSTER_ID: ZXZlbnRkLWNvbXBvc2UtMQ
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:${KAFKA_PORT:-9092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # With no replica, only fsync keeps a power failure from leaving a checkpoint ahead of the topics.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 4
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_TRANSACTION_STATE_LOG_NUM_PARTITIONS: 4
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      <<: *healthcheck
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/19092"]

  redis:
    <<: *service
    image: ${REDIS_IMAGE:-redis:7.4.7-alpine}
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction, --lazyfree-lazy-expire, "yes"]
    ports: ["127.0.0.1:${REDIS_PORT:-6379}:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      <<: *healthcheck
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]

  jobmanager:
    <<: *eventd
    # The other services use the image that this one builds.
    build:
      context: .
      args:
        MAVEN_IMAGE: ${MAVEN_IMAGE:-maven:3.10.3-eclipse-temurin-25}
        JAVA_IMAGE: ${JAVA_IMAGE:-eclipse-temurin:25.0.3_9-jre-noble}
    command: [eventd, jobmanager, *pipeline, --host, jobmanager, --metrics-host, 0.0.0.0, --metrics-port, "9400"]
    ports: ["127.0.0.1:${FLINK_PORT:-8081}:8081"]
    depends_on:
      kafka: {condition: service_healthy}

  taskmanager:
    <<: *eventd
    # A killed TaskManager leaves its copy of the state behind, so each start deletes it.
    command:
      - bash
      - -c
      - >-
        export TMPDIR=/tmp/taskmanager && rm -rf $$TMPDIR && mkdir $$TMPDIR &&
        exec eventd taskmanager --jobmanager jobmanager:6123 --host $$HOSTNAME --slots ${EVENTD_SLOTS:-2}
        -D taskmanager.memory.managed.size=${EVENTD_STATE_MEMORY:-512m} --metrics-host 0.0.0.0 --metrics-port 9400
    deploy:
      replicas: ${EVENTD_TASKMANAGERS:-2}
    depends_on: [jobmanager]

  projector:
    <<: *eventd
    command: [eventd, projector, *pipeline, --metrics-host, 0.0.0.0, --metrics-port, "9400"]
    deploy:
      replicas: ${EVENTD_PROJECTORS:-1}
    depends_on:
      kafka: {condition: service_healthy}
      redis: {condition: service_healthy}

  dashboard:
    <<: *eventd
    command:
      - bash
      - -c
      - >-
        EVENTD_TOKEN=$$(dashboard-token | tee /var/lib/eventd-token/token)
        exec eventd dashboard "$$0" --host 0.0.0.0 --port 8080
      - *pipeline
    environment:
      <<: *environment
      EVENTD_TOKEN: ${EVENTD_TOKEN:-}
    ports: ["127.0.0.1:${DASHBOARD_PORT:-8080}:8080"]
    # Prometheus reads the token from its own volume, so that it has no access to the state.
    volumes: [*state-volume, *pipeline-volume, "token:/var/lib/eventd-token"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, healthy, "8080"]
    depends_on:
      redis: {condition: service_healthy}

  generator:
    <<: *eventd
    command: [eventd, generate, *pipeline, --partitions, "2"]
    deploy:
      replicas: ${EVENTD_GENERATORS:-1}
    healthcheck: {disable: true}
    depends_on:
      kafka: {condition: service_healthy}

  prometheus:
    <<: *service
    profiles: [prometheus]
    image: ${PROMETHEUS_IMAGE:-prom/prometheus:v3.16.0}
    command: [--config.file=/etc/eventd-deploy/prometheus.yml, --storage.tsdb.path=/prometheus]
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes: ["./deploy:/etc/eventd-deploy:ro", "token:/var/lib/eventd-token:ro", "prometheus:/prometheus"]
    depends_on: [dashboard]

  alertmanager:
    <<: *service
    profiles: [prometheus]
    image: ${ALERTMANAGER_IMAGE:-prom/alertmanager:v0.35.0}
    # Alertmanager does not expand variables in its configuration.
    entrypoint:
      - sh
      - -c
      - >-
        printf %s "$$ALERT_WEBHOOK_URL" >/tmp/webhook-url &&
        exec alertmanager --config.file=/etc/alertmanager/alertmanager.yml --storage.path=/alertmanager
        --cluster.listen-address=
    environment:
      ALERT_WEBHOOK_URL: ${ALERT_WEBHOOK_URL:-}
    ports: ["127.0.0.1:${ALERTMANAGER_PORT:-9093}:9093"]
    volumes: ["./deploy/alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro", "alertmanager:/alertmanager"]

  grafana:
    <<: *service
    profiles: [prometheus]
    image: ${GRAFANA_IMAGE:-grafana/grafana:12.1.1}
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/eventd-dashboards/eventd.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - ./deploy/grafana/datasources.yml:/etc/grafana/provisioning/datasources/eventd.yml:ro
      - ./deploy/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/eventd.yml:ro
      - ./deploy/grafana/eventd.json:/etc/eventd-dashboards/eventd.json:ro
    depends_on: [prometheus]

  opensearch:
    <<: *service
    profiles: [opensearch]
    image: ${OPENSEARCH_IMAGE:-opensearchproject/opensearch:3.5.0}
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms512m -Xmx512m
    ports: ["127.0.0.1:${OPENSEARCH_PORT:-9200}:9200"]
    volumes: ["opensearch:/usr/share/opensearch/data"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/9200"]

volumes:
  alertmanager:
  kafka:
  opensearch:
  prometheus:
  redis:
  state:
  token:
