package io.eventd.cli.service;

import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Variants of a user's pipeline. */
public final class PipelineOverrides {
    private PipelineOverrides() {}

    /**
     * Returns the pipeline for complete files: it reads these topics from the start, retains every window, and has no targets. Only the
     * Flink options for parallelism and memory are kept, because others may name a real deployment's directories and
     * ports.
     */
    public static Pipeline forFiles(Pipeline pipeline, List<String> topics) {
        Map<String, String> flink = new TreeMap<>(pipeline.flink());
        flink.keySet().removeIf(key -> !key.equals("parallelism.default") && !key.startsWith("taskmanager.memory."));
        List<Metric> metrics = pipeline.metrics().stream()
                .map(PipelineOverrides::withUnlimitedRetention)
                .toList();
        return pipeline.mapSources(source -> retainTopics(source, topics))
                .mapSources(source -> source.withStart(new SourceConfig.Start.Earliest()))
                .withFlink(flink)
                .withMetrics(metrics)
                .withTargets(List.of());
    }

    /** A source without a file keeps its topics, which stay empty. */
    private static SourceConfig retainTopics(SourceConfig source, List<String> topics) {
        return source.readsAnyOf(topics)
                ? source.withTopics(
                        topics.stream().filter(source.topics()::contains).toList())
                : source;
    }

    private static Metric withUnlimitedRetention(Metric metric) {
        return new Metric(
                metric.name(),
                metric.from(),
                metric.where(),
                metric.by(),
                metric.window(),
                metric.values(),
                metric.having(),
                metric.top(),
                metric.live(),
                metric.latenessMillis(),
                null,
                Set.of(Metric.RetentionMode.WINDOWS));
    }
}
