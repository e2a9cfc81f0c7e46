package io.eventd.core.config;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A validated pipeline file, with its defaults filled in.
 */
public record Pipeline(
        String name,
        KafkaSettings kafka,
        RedisSettings redis,
        Map<String, String> flink,
        List<SourceConfig> sources,
        List<StreamConfig> streams,
        List<Metric> metrics,
        List<TargetConfig> targets)
        implements Serializable {

    public Pipeline withKafka(KafkaSettings settings) {
        return new Pipeline(name, settings, redis, flink, sources, streams, metrics, targets);
    }

    public Pipeline withRedis(RedisSettings settings) {
        return new Pipeline(name, kafka, settings, flink, sources, streams, metrics, targets);
    }

    public Pipeline withFlink(Map<String, String> options) {
        return new Pipeline(name, kafka, redis, options, sources, streams, metrics, targets);
    }

    public Pipeline withMetrics(List<Metric> newMetrics) {
        return new Pipeline(name, kafka, redis, flink, sources, streams, newMetrics, targets);
    }

    public Pipeline withTargets(List<TargetConfig> newTargets) {
        return new Pipeline(name, kafka, redis, flink, sources, streams, metrics, newTargets);
    }

    public Pipeline mapSources(UnaryOperator<SourceConfig> mapper) {
        return new Pipeline(
                name, kafka, redis, flink, sources.stream().map(mapper).toList(), streams, metrics, targets);
    }

    /** The sources as they are stored. */
    public List<SourceConfig> sourcesWithoutRegistries() {
        return sources.stream()
                .map(source -> source.withRegistry(RegistrySettings.OMITTED))
                .toList();
    }

    public MetricInput getInput(Metric metric) {
        return MetricInput.select(metric.from(), sources, streams);
    }

    public String metricsTopic() {
        return name + "-metrics";
    }

    public String totalsTopic() {
        return name + "-totals";
    }

    public String deadLettersTopic() {
        return name + "-dead-letters";
    }

    public String journalTopic() {
        return name + "-journal";
    }

    /** The topics that the aggregator writes to. */
    public List<String> outputTopics() {
        return List.of(metricsTopic(), totalsTopic(), deadLettersTopic(), journalTopic());
    }

    public String repairsTopic() {
        return name + "-repairs";
    }

    public String modelsTopic() {
        return name + "-models";
    }

    /** The output topics, and those that are created when they are first needed. */
    public List<String> ownTopics() {
        return Stream.concat(outputTopics().stream(), Stream.of(repairsTopic(), modelsTopic()))
                .toList();
    }

    public String aggregatorGroup() {
        return name + "-aggregator";
    }

    public String backfillGroup() {
        return name + "-backfill";
    }

    public String projectorGroup() {
        return name + "-projector";
    }

    public String targetGroup(TargetConfig target) {
        return targetGroupPrefix() + target.name();
    }

    /** No other pipeline's group begins with it, because a name has no colon. */
    public String targetGroupPrefix() {
        return name + "-target:";
    }

    /** The groups on the broker, except the targets'. A backfill's consumer neither joins its group nor commits offsets. */
    public List<String> consumerGroups() {
        return List.of(aggregatorGroup(), projectorGroup());
    }

    /** Omits the settings, which may contain secrets. */
    @Override
    public String toString() {
        return "pipeline " + name;
    }
}
