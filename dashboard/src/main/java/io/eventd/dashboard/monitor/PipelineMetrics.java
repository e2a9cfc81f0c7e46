package io.eventd.dashboard.monitor;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.EventCounters;
import io.eventd.kafka.status.KafkaStatus;
import io.eventd.kafka.status.PipelineStatus;
import io.eventd.kafka.status.StreamStatus;
import io.eventd.kafka.status.TargetStatus;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Defines a pipeline's Prometheus metrics. A gauge is NaN while its value is unknown. */
final class PipelineMetrics {
    private final MeterRegistry registry;
    private final String pipeline;
    private final Tags tags;
    private final MultiGauge inputLag;
    private final MultiGauge sourceLag;
    private final MultiGauge sourceDelay;
    private final MultiGauge metricDelay;
    private final MultiGauge metricBlocker;
    private final MultiGauge streamDelay;
    private final MultiGauge streamBlocker;
    private final MultiGauge targetLag;
    private final MultiGauge targetUp;
    private final Map<String, AtomicLong> counters = new ConcurrentHashMap<>();
    private long lastRebuildMillis = System.currentTimeMillis();

    PipelineMetrics(MeterRegistry registry, String pipeline) {
        this.registry = registry;
        this.pipeline = pipeline;
        tags = Tags.of("pipeline", pipeline);
        inputLag = registerMultiGauge(
                "eventd.input.lag.records", "Offsets of an input partition past the last committed checkpoint");
        sourceLag = registerMultiGauge(
                "eventd.source.lag.records", "Offsets of a source past the last committed checkpoint");
        sourceDelay =
                registerMultiGauge("eventd.source.clock.delay.seconds", "Seconds since the stream time of a source");
        metricDelay =
                registerMultiGauge("eventd.metric.watermark.delay.seconds", "Seconds since the watermark of a metric");
        metricBlocker = registerMultiGauge(
                "eventd.metric.waiting", "1 for the source that holds back the watermark of a metric");
        streamDelay = registerMultiGauge(
                "eventd.stream.watermark.delay.seconds", "Seconds since the watermark of a stream's step");
        streamBlocker = registerMultiGauge("eventd.stream.waiting", "1 for the source that holds back a stream's step");
        targetLag = registerMultiGauge(
                "eventd.target.lag.records", "Offsets of the result topics that a target has not passed");
        targetUp = registerMultiGauge("eventd.target.up", "0 while a target is failing");
    }

    private MultiGauge registerMultiGauge(String name, String description) {
        return MultiGauge.builder(name).description(description).tags(tags).register(registry);
    }

    void registerKafkaGauges(Supplier<Optional<KafkaStatus>> kafka) {
        Supplier<Optional<CheckpointProgress>> checkpoint = () -> kafka.get().map(KafkaStatus::committedProgress);
        registerBooleanGauge(
                "eventd.kafka.up", "Kafka is reachable", () -> kafka.get().isPresent());
        registerAgeGauge(
                "eventd.checkpoint.age.seconds",
                "the last committed checkpoint",
                () -> checkpoint.get().map(CheckpointProgress::writtenAtMillis));
        registerGauge(
                "eventd.checkpoint.interval.seconds",
                "The configured time between two checkpoints",
                () -> kafka.get().map(status -> status.checkpointInterval().millis() / 1000.0));
        registerAgeGauge(
                "eventd.clock.delay.seconds",
                "the minimum stream time of all partitions",
                () -> checkpoint
                        .get()
                        .map(CheckpointProgress::streamTime)
                        .filter(streamTime -> streamTime != CheckpointProgress.MIN_TIME));
    }

    void registerRedisGauges(Supplier<Optional<RedisStatus>> redis, Supplier<Optional<Long>> lag) {
        registerBooleanGauge(
                "eventd.redis.up", "Redis is reachable", () -> redis.get().isPresent());
        registerBooleanGauge(
                "eventd.redis.evicted",
                "Redis has evicted keys",
                () -> redis.get().flatMap(RedisStatus::evictionError).isPresent());
        registerGauge(
                "eventd.projector.lag.records", "Offsets of the result topics that are not applied to Redis", lag);
        registerAgeGauge(
                "eventd.closed.through.delay.seconds",
                "the watermark stored in Redis",
                () -> redis.get()
                        .flatMap(status -> status.watermark().stream().boxed().findFirst()));
    }

    KafkaStatus recordStatus(KafkaStatus status) {
        inputLag.register(
                status.inputPartitions().stream()
                        .map(partition -> MultiGauge.Row.of(
                                Tags.of(
                                        "topic",
                                        partition.topic(),
                                        "partition",
                                        Integer.toString(partition.partition())),
                                partition.lag()))
                        .toList(),
                true);
        PipelineStatus report =
                PipelineStatus.of(pipeline, status, new PipelineStatus.RedisStatus(null, null, null), List.of());
        recordSourcesAndMetrics(report);
        recordStreams(report);
        recordTargets(status.targets());
        CheckpointProgress checkpoint = status.committedProgress();
        if (checkpoint != null) {
            EventCounters counts = checkpoint.counters();
            Map.of(
                            "counted",
                            counts.counted(),
                            "filtered",
                            counts.filtered(),
                            "duplicate",
                            counts.duplicates(),
                            "dead_letter",
                            counts.deadLetters(),
                            "skipped",
                            counts.skipped())
                    .forEach((outcome, events) -> setCounter(
                            "eventd.events", "Events read, by outcome", Tags.of("outcome", outcome), events));
            setCounter("eventd.repairs", "Outbox replays after a restart", Tags.empty(), status.outboxReplayCount());
        }
        return status;
    }

    private void recordSourcesAndMetrics(PipelineStatus status) {
        sourceLag.register(
                status.sources().stream()
                        .map(source -> MultiGauge.Row.of(Tags.of("source", source.name()), source.lag()))
                        .toList(),
                true);
        sourceDelay.register(
                status.sources().stream()
                        .map(source -> createAgeRow(Tags.of("source", source.name()), source.streamTime()))
                        .toList(),
                true);
        metricDelay.register(
                status.metrics().stream()
                        .map(metric -> createAgeRow(Tags.of("metric", metric.name()), metric.watermark()))
                        .toList(),
                true);
        metricBlocker.register(
                status.metrics().stream()
                        .flatMap(metric -> metric.sources().stream()
                                .map(source -> MultiGauge.Row.of(
                                        Tags.of("metric", metric.name(), "source", source),
                                        source.equals(metric.blocker().source()) ? 1 : 0)))
                        .toList(),
                true);
    }

    private void recordStreams(PipelineStatus status) {
        List<MultiGauge.Row<?>> delays = new ArrayList<>();
        List<MultiGauge.Row<?>> blockers = new ArrayList<>();
        for (StreamStatus stream : status.streams()) {
            Tags streamTags = Tags.of("stream", stream.name(), "step", stream.step());
            delays.add(createAgeRow(streamTags, stream.watermark()));
            if (stream.blocker().source() != null) {
                blockers.add(MultiGauge.Row.of(
                        streamTags.and("source", stream.blocker().source()), 1));
            }
            if (stream.lookupMisses() != null && status.committedAt() != null) {
                setCounter(
                        "eventd.lookup.misses",
                        "Rows for which a lookup found nothing",
                        streamTags,
                        stream.lookupMisses());
            }
        }
        streamDelay.register(delays, true);
        streamBlocker.register(blockers, true);
        if (!status.streams().isEmpty() && status.committedAt() != null) {
            setCounter(
                    "eventd.rejected.rows",
                    "Rows rejected after a keyed operator",
                    Tags.empty(),
                    status.counters().rejectedRows());
        }
    }

    private void recordTargets(List<TargetStatus> targets) {
        List<MultiGauge.Row<?>> lags = new ArrayList<>();
        List<MultiGauge.Row<?>> states = new ArrayList<>();
        for (TargetStatus target : targets) {
            Tags targetTags = Tags.of("target", target.name());
            lags.add(MultiGauge.Row.of(targetTags, target.lag()));
            states.add(MultiGauge.Row.of(targetTags, target.failing() ? 0 : 1));
            setCounter(
                    "eventd.target.rejected",
                    "Results that a target has rejected permanently",
                    targetTags,
                    target.rejectedCount());
        }
        targetLag.register(lags, true);
        targetUp.register(states, true);
    }

    private static MultiGauge.Row<Number> createAgeRow(Tags rowTags, @Nullable Long timeMillis) {
        return MultiGauge.Row.of(rowTags, timeMillis == null ? Double.NaN : computeAgeSeconds(timeMillis));
    }

    private static double computeAgeSeconds(long timeMillis) {
        return (System.currentTimeMillis() - timeMillis) / 1000.0;
    }

    /** Redis cannot store a count of its own data losses, so each service counts the rebuilds since it started. */
    RedisStatus recordStatus(RedisStatus status) {
        Counter rebuilds = Counter.builder("eventd.refills")
                .description("Rebuilds of Redis from Kafka after data loss")
                .tags(tags)
                .register(registry);
        status.rebuiltAtMillis()
                .filter(timeMillis -> timeMillis > lastRebuildMillis)
                .ifPresent(timeMillis -> {
                    lastRebuildMillis = timeMillis;
                    rebuilds.increment();
                });
        return status;
    }

    /** Registers the counter with its first value, since an increase from zero would look like a burst of events. */
    private void setCounter(String name, String description, Tags extraTags, long value) {
        counters.computeIfAbsent(name + extraTags, _ -> {
                    AtomicLong counter = new AtomicLong(value);
                    FunctionCounter.builder(name, counter, AtomicLong::get)
                            .description(description)
                            .tags(tags.and(extraTags))
                            .register(registry);
                    return counter;
                })
                .set(value);
    }

    private void registerBooleanGauge(String name, String description, Supplier<Boolean> condition) {
        registerGauge(name, "1 if " + description, () -> Optional.of(condition.get() ? 1 : 0));
    }

    private void registerAgeGauge(String name, String subject, Supplier<Optional<Long>> time) {
        registerGauge(name, "Seconds since " + subject, () -> time.get().map(PipelineMetrics::computeAgeSeconds));
    }

    private void registerGauge(String name, String description, Supplier<? extends Optional<? extends Number>> value) {
        Gauge.builder(name, () -> value.get().map(Number::doubleValue).orElse(Double.NaN))
                .description(description)
                .tags(tags)
                .register(registry);
    }

    static void registerHealthGauge(MeterRegistry registry, Supplier<Boolean> healthy) {
        Gauge.builder("eventd.healthy", () -> healthy.get() ? 1 : 0)
                .description("1 if /healthz returns 200")
                .register(registry);
    }
}
