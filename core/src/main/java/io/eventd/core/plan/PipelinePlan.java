package io.eventd.core.plan;

import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.FieldPath;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.OperatorMetadata;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The immutable dataflow graph of a pipeline. Each operator and metric refers to its input, and operators are in
 * topological order.
 */
public record PipelinePlan(
        List<SourceNode> sources,
        List<OperatorNode> operators,
        List<KeyedOperatorNode> keyedOperators,
        List<MetricNode> metrics,
        OperatorMetadata operatorMetadata) {
    public PipelinePlan {
        sources = List.copyOf(sources);
        operators = List.copyOf(operators);
        keyedOperators = List.copyOf(keyedOperators);
        metrics = List.copyOf(metrics);
    }

    /** Returns the plan of a pipeline file. Its metrics are in file order. */
    public static PipelinePlan of(Pipeline pipeline) {
        PlanBuilder builder = new PlanBuilder(pipeline.sources(), OperatorMetadata.EMPTY);
        pipeline.metrics().forEach(metric -> builder.addMetric(metric, pipeline.getInput(metric)));
        return builder.build();
    }

    /**
     * Returns the plan that a job runs. Its metrics are the epoch's metric versions, in order.
     */
    public static PipelinePlan of(DefinitionEpoch epoch) {
        return of(epoch, epoch.metricVersions());
    }

    /** Returns the plan that computes {@code versions}, each with its own streams, from the epoch's sources. */
    public static PipelinePlan of(DefinitionEpoch epoch, List<MetricVersion> versions) {
        PlanBuilder builder = new PlanBuilder(epoch.sources(), epoch.operators());
        versions.forEach(version -> builder.addMetric(version.metric(), version.input(), version.backfill()));
        return builder.build();
    }

    /**
     * Returns the fields with which the rows of a keyed operator's input must begin, in order, because its state has
     * them. It is empty in the plan of a pipeline file.
     */
    public List<FieldPath> getStoredFields(KeyedOperatorNode operator, int inputIndex) {
        List<List<FieldPath>> fieldsByInput =
                operatorMetadata.fieldsByStateName().get(operator.stateName());
        return fieldsByInput == null ? List.of() : fieldsByInput.get(inputIndex);
    }

    /** The number of keyed stages that precede the windows. */
    public int maxDepth() {
        return keyedOperators.stream().mapToInt(StreamNode::depth).max().orElse(0);
    }

    /** The topics of all sources. */
    public List<String> inputTopics() {
        return sources.stream().flatMap(source -> source.topics().stream()).toList();
    }

    /** Throws an IllegalArgumentException if no source reads the topic. */
    public SourceNode getSource(String topic) {
        return sources.stream()
                .filter(source -> source.topics().contains(topic))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "No source reads topic " + topic + "; the input topics are " + inputTopics()));
    }

    /** Returns the time settings of a metric's input. Throws an IllegalArgumentException for an unknown metric. */
    public TimeSettings getTimeSettings(String metricName) {
        return metrics.stream()
                .filter(node -> node.metric().name().equals(metricName))
                .map(node -> node.input().time())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("The plan has no metric named " + metricName));
    }

    /** Returns the time zone in which each metric's times are displayed, by metric name. */
    public Map<String, ZoneId> findZoneByMetric() {
        Map<String, ZoneId> zones = new TreeMap<>();
        metrics.forEach(
                node -> zones.put(node.metric().name(), node.input().time().zone()));
        return zones;
    }

    /** The largest {@code out-of-order} of any source: how far the pipeline's watermark is behind its stream time. */
    public long maxOutOfOrderMillis() {
        return sources.stream()
                .mapToLong(source -> source.time().outOfOrderMillis())
                .max()
                .orElseThrow();
    }

    /** Returns the metrics downstream of a source, in plan order. */
    public List<Metric> findMetrics(SourceNode source) {
        return metrics.stream()
                .filter(node -> node.input().readsFrom(source))
                .map(MetricNode::metric)
                .toList();
    }

    /** Returns how much lateness the joins and sequences downstream of a source allow its events. */
    public long findRetractionLatenessMillis(SourceNode source) {
        return metrics.stream()
                .filter(node -> node.input().ordersRowsOf(source))
                .mapToLong(node -> node.metric().latenessMillis())
                .reduce(source.time().latenessMillis(), Math::max);
    }

    public Optional<DedupeNode> findDedupe(SourceNode source) {
        return operators.stream()
                .filter(operator -> operator instanceof DedupeNode && operator.readsFrom(source))
                .map(DedupeNode.class::cast)
                .findFirst();
    }
}
