package io.eventd.dashboard.monitor;

import io.eventd.core.config.Pipeline;
import io.eventd.kafka.status.KafkaStatus;
import io.eventd.kafka.status.KafkaStatusReader;
import io.eventd.kafka.status.TargetStatus;
import io.eventd.redis.client.ResultReader;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The metrics and health of one service. Thread-safe; no method blocks on Kafka or Redis. */
public final class Monitor implements AutoCloseable {
    public static final String METRICS_CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    static final String STARTING = "starting";

    private final ServiceRole role;
    private final AggregatorHealth aggregatorHealth = new AggregatorHealth(System.currentTimeMillis());
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private volatile @Nullable BackgroundPoller<KafkaStatus> kafkaPoller;
    private volatile @Nullable BackgroundPoller<RedisStatus> redisPoller;

    public Monitor(ServiceRole role) {
        this.role = role;
        List.of(new JvmMemoryMetrics(), new ProcessorMetrics(), new FileDescriptorMetrics(), new UptimeMetrics())
                .forEach(binder -> binder.bindTo(registry));
        PipelineMetrics.registerHealthGauge(registry, () -> findHealthFailure().isEmpty());
    }

    /** Starts polling the pipeline's Kafka and Redis, where their addresses are set. Call it once. */
    public void startPolling(Pipeline pipeline) {
        PipelineMetrics metrics = new PipelineMetrics(registry, pipeline.name());
        if (!pipeline.kafka().bootstrap().isEmpty()) {
            startPollingKafka(metrics, () -> KafkaStatusReader.open(pipeline), KafkaStatusReader::readStatus);
        }
        if (role.usesRedis() && !pipeline.redis().uri().isEmpty()) {
            startPollingRedis(metrics, () -> ResultReader.open(pipeline), reader -> RedisStatus.of(reader, role));
        }
    }

    <C extends AutoCloseable> void startPollingKafka(
            PipelineMetrics metrics, Supplier<C> connect, Function<C, KafkaStatus> query) {
        metrics.registerKafkaGauges(this::getKafkaStatus);
        kafkaPoller = new BackgroundPoller<>("Kafka", connect, query.andThen(metrics::recordStatus));
    }

    <C extends AutoCloseable> void startPollingRedis(
            PipelineMetrics metrics, Supplier<C> connect, Function<C, RedisStatus> query) {
        metrics.registerRedisGauges(this::getRedisStatus, this::getProjectorLag);
        redisPoller = new BackgroundPoller<>("Redis", connect, query.andThen(metrics::recordStatus));
    }

    /** Returns the registry, to which a service can add its own meters. */
    public MeterRegistry registry() {
        return registry;
    }

    /** Returns the body of {@code /metrics}. */
    public String scrapeMetrics() {
        return registry.scrape();
    }

    /** Returns the reason why the service is unhealthy, or empty if it is healthy. */
    public Optional<String> findHealthFailure() {
        if ((role.runsAggregator() || role.runsProjector()) && getKafkaStatus().isEmpty()) {
            return getPollError(kafkaPoller);
        }
        if (role.usesRedis() && getRedisStatus().isEmpty()) {
            return getPollError(redisPoller);
        }
        return getRedisStatus()
                .flatMap(RedisStatus::projectionError)
                .or(() -> getKafkaStatus()
                        .filter(_ -> role.runsAggregator())
                        .flatMap(status -> aggregatorHealth.findHealthFailure(status, System.currentTimeMillis())))
                .or(() -> streamOwnTargets()
                        .filter(TargetStatus::failing)
                        .findFirst()
                        .map(target -> "The target " + target.name() + " is failing."));
    }

    /** Returns the body of {@code /healthz}: the verdict, and then a line for each target. */
    public String formatHealth(String verdict) {
        return Stream.concat(Stream.of(verdict), streamOwnTargets().map(target -> "Target " + target.describe()))
                .collect(Collectors.joining("\n"));
    }

    private Stream<TargetStatus> streamOwnTargets() {
        return getKafkaStatus().filter(_ -> role.runsProjector()).stream().flatMap(status -> status.targets().stream());
    }

    /** Reports a failure of the job or of a checkpoint. The service is unhealthy until a later checkpoint commits. */
    public void recordJobFailure(long timestampMillis, String cause) {
        aggregatorHealth.recordJobFailure(timestampMillis, cause);
    }

    /** Returns empty while Kafka is unreachable. */
    public Optional<KafkaStatus> getKafkaStatus() {
        return Optional.ofNullable(kafkaPoller).flatMap(BackgroundPoller::getValue);
    }

    /** Returns the number of result offsets not yet applied to Redis; empty if Kafka or Redis is unreachable. */
    public Optional<Long> getProjectorLag() {
        return getKafkaStatus()
                .flatMap(kafka ->
                        getRedisStatus().map(redis -> kafka.resultOffsets().computeLag(redis.appliedOffsets())));
    }

    private Optional<RedisStatus> getRedisStatus() {
        return Optional.ofNullable(redisPoller).flatMap(BackgroundPoller::getValue);
    }

    private static Optional<String> getPollError(@Nullable BackgroundPoller<?> poller) {
        return Optional.of(poller == null ? STARTING : poller.getError());
    }

    @Override
    public void close() {
        Optional.ofNullable(kafkaPoller).ifPresent(BackgroundPoller::close);
        Optional.ofNullable(redisPoller).ifPresent(BackgroundPoller::close);
        registry.close();
    }
}
