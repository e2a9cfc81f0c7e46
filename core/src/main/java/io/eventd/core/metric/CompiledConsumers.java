package io.eventd.core.metric;

import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.OperatorReach;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.stream.StreamCompiler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The metrics and keyed operators that read a source or a keyed operator through stateless steps only. Not thread-safe.
 *
 * @param metrics in plan order
 */
public record CompiledConsumers(
        StreamCompiler streamCompiler, List<MetricConsumer> metrics, List<KeyedInput> keyedInputs) {
    /**
     * One metric's paths from the origin.
     *
     * @param metricIndex an index into the plan's metrics
     * @param originIndex orders the rows of one event that reach the metric from different origins, and would otherwise
     *     have equal positions
     */
    public record MetricConsumer(int metricIndex, int originIndex, List<MetricPath> paths) {
        /** The {@link #originIndex} if all rows of an event come from one origin. */
        public static final int ONLY_ORIGIN = -1;

        /** The metric as compiled for its first path. */
        public CompiledMetric metric() {
            return paths.getFirst().metric();
        }
    }

    /** @param includesMetric selects metrics by name, and with them the keyed operators that they read */
    static CompiledConsumers compile(
            PipelinePlan plan, StreamCompiler streamCompiler, RowLayouts layouts, Predicate<String> includesMetric) {
        List<MetricConsumer> metrics = new ArrayList<>();
        for (int metricIndex = 0; metricIndex < plan.metrics().size(); metricIndex++) {
            MetricNode node = plan.metrics().get(metricIndex);
            if (!includesMetric.test(node.metric().name())) {
                continue;
            }
            List<MetricPath> paths = streamCompiler.compile(node.input()).stream()
                    .map(rows -> new MetricPath(
                            rows,
                            CompiledMetric.compile(
                                    node,
                                    rows.compiler(),
                                    streamCompiler.origin().time())))
                    .toList();
            if (!paths.isEmpty()) {
                List<StreamNode> origins = node.input().origins();
                int originIndex = origins.size() > 1 && node.input().depth() > 0
                        ? origins.indexOf(streamCompiler.origin())
                        : MetricConsumer.ONLY_ORIGIN;
                metrics.add(new MetricConsumer(metricIndex, originIndex, paths));
            }
        }
        List<KeyedInput> keyedInputs = new ArrayList<>();
        for (KeyedOperatorNode operator : plan.keyedOperators()) {
            if (new OperatorReach(operator).findMetricNames(plan).stream().noneMatch(includesMetric)) {
                continue;
            }
            for (int inputIndex = 0; inputIndex < operator.inputs().size(); inputIndex++) {
                if (operator.inputs().get(inputIndex).origins().contains(streamCompiler.origin())) {
                    keyedInputs.add(new KeyedInput(
                            operator, inputIndex, layouts.getFields(operator, inputIndex), streamCompiler));
                }
            }
        }
        return new CompiledConsumers(streamCompiler, List.copyOf(metrics), List.copyOf(keyedInputs));
    }

    /** Returns all metrics of the plan in order, each as compiled for its first path. */
    public static List<CompiledMetric> compileAllMetrics(PipelinePlan plan) {
        return compileAllMetrics(plan, RowLayouts.of(plan));
    }

    public static List<CompiledMetric> compileAllMetrics(PipelinePlan plan, RowLayouts layouts) {
        Map<Integer, CompiledMetric> metricByIndex = new TreeMap<>();
        Stream.concat(
                        CompiledSource.ofAll(plan, layouts).stream().map(CompiledSource::consumers),
                        plan.keyedOperators().stream()
                                .map(operator -> new CompiledOperator(plan, operator, layouts).consumers()))
                .flatMap(consumers -> consumers.metrics.stream())
                .forEach(input -> metricByIndex.putIfAbsent(input.metricIndex(), input.metric()));
        return List.copyOf(metricByIndex.values());
    }

    /** Returns a copy without the inputs that receive a table's versions instead of its rows. */
    public CompiledConsumers withoutTableVersions() {
        return new CompiledConsumers(
                streamCompiler,
                metrics,
                keyedInputs.stream().filter(input -> !input.isTableVersions()).toList());
    }

    /** Returns a copy with the metrics that {@code includesMetric} selects by name, and the keyed operators that they read. */
    public CompiledConsumers selectMetrics(PipelinePlan plan, Predicate<String> includesMetric) {
        return new CompiledConsumers(
                streamCompiler,
                metrics.stream()
                        .filter(consumer ->
                                includesMetric.test(consumer.metric().metric().name()))
                        .toList(),
                keyedInputs.stream()
                        .filter(input -> new OperatorReach(input.operator())
                                .findMetricNames(plan).stream().anyMatch(includesMetric))
                        .toList());
    }

    public StreamNode origin() {
        return streamCompiler.origin();
    }

    /** Discards the computed values of the previous event. It must be called before consumers evaluate the next one. */
    public void beginEvent() {
        streamCompiler.beginEvent();
    }
}
