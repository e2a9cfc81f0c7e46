package io.eventd.engine.metric;

import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.metric.CompiledConsumers;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.plan.MetricNode;
import io.eventd.engine.output.OutputCollector;
import io.eventd.engine.output.ResultWriter;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.SliceTableRegistry;
import io.eventd.engine.state.StageState;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One metric version in one subtask.
 *
 * @param metricIndex its index in the plan, which identifies it in shuffle messages
 * @param removesEmptyGroups true if the input retracts and no window expires, so that groups without rows would accumulate
 */
public record MetricContext(
        int metricIndex,
        MetricVersion metricVersion,
        CompiledMetric compiled,
        KeyGroupAssignment keyGroups,
        boolean removesEmptyGroups) {
    /** Returns the contexts of all metrics by index, and drops the stage's tables of any other metric version. */
    public static List<MetricContext> restoreAll(StageContext stage) {
        List<CompiledMetric> metrics = CompiledConsumers.compileAllMetrics(
                stage.job().plan(), stage.job().rowLayouts());
        List<MetricVersion> versions = stage.job().epoch().metricVersions();
        List<MetricNode> nodes = stage.job().plan().metrics();
        List<MetricContext> contexts = IntStream.range(0, metrics.size())
                .mapToObj(index -> new MetricContext(
                        index,
                        versions.get(index),
                        metrics.get(index),
                        stage.keyGroups(),
                        removesEmptyGroups(nodes.get(index))))
                .toList();
        stage.state()
                .dropTables(name -> contexts.stream().noneMatch(context -> name.startsWith(context.stateName() + ":")));
        return contexts;
    }

    private static boolean removesEmptyGroups(MetricNode node) {
        WindowSpec window = node.metric().window();
        return window instanceof WindowSpec.Total
                ? node.input().retracts()
                : node.input().hasTableRows() && !(window instanceof WindowSpec.Trailing);
    }

    public Metric metric() {
        return metricVersion.metric();
    }

    /** The prefix of this metric version's table names in keyed state. */
    public String stateName() {
        return getStateName(metricVersion);
    }

    public static String getStateName(MetricVersion version) {
        return version.metric().name() + ":" + version.stateGeneration();
    }

    public SliceTableRegistry getTableRegistry(StageState stageState, TableKind kind) {
        return stageState.getTableRegistry(stateName() + ":" + kind.storedName);
    }

    /** Returns one of several registries of a kind. {@code id} is part of its state keys. */
    public SliceTableRegistry getTableRegistry(StageState stageState, TableKind kind, long id) {
        return stageState.getTableRegistry(stateName() + ":" + kind.storedName + ":" + id);
    }

    public ResultWriter createResultWriter(OutputCollector output) {
        return new ResultWriter(metric().name(), metric().dimension(), metricVersion.generation(), output);
    }
}
