package io.eventd.core.plan;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.Limits;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.journal.MetricVersion;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The watermark and the final time of each node of a plan at one barrier. They are functions of the sources' progress,
 * so all stages agree on them. A node has emitted its rows up to its watermark, except for corrections, and no row up to
 * its final time can still be added or retracted. Both are inclusive.
 */
public final class PlanProgress {
    private final DefinitionEpoch epoch;
    private final PipelinePlan plan;
    private final List<InputProgress> inputs;

    /** How far beyond its last event idle input advances: enough to end every join's range and every window. */
    private final long idleHorizonMillis;

    public PlanProgress(DefinitionEpoch epoch, PipelinePlan plan, List<InputProgress> inputs) {
        this.epoch = epoch;
        this.plan = plan;
        this.inputs = inputs;
        long horizonMillis = plan.metrics().stream()
                .filter(node -> node.input().depth() > 0)
                .mapToLong(node -> node.metric().window().getMaxLengthMillis())
                .reduce(0, Math::max);
        for (KeyedOperatorNode operator : plan.keyedOperators()) {
            horizonMillis += operator instanceof JoinNode join ? join.withinMillis() : 0;
        }
        idleHorizonMillis = horizonMillis;
    }

    public long computeWatermark(StreamNode node) {
        return switch (node) {
            case SourceNode source -> computeSourceWatermark(source);
            case TableNode table -> isSnapshotRead(table) ? computeWatermark(table.source()) : MIN_TIME;
            case LookupNode lookup ->
                Math.min(computeWatermark(lookup.input()), computeCompleteTime(lookup.tableNode()));
            case JoinNode join ->
                Math.min(computeWatermark(join.left()), computeWatermark(join.right()) - join.withinMillis());
            case SequenceNode sequence -> computeWatermark(sequence.input());
            case OperatorNode operator -> computeWatermark(operator.input());
            case UnionNode union -> findMinimum(union.inputs(), this::computeWatermark);
        };
    }

    /**
     * Returns the watermark by which a metric closes windows. Idle input moves it only to the end of the last window that
     * has events, as it does for a metric that reads sources directly.
     *
     * @param lastWindowEnd maps an event time to the end of the last window that contains it
     */
    public long computeMetricWatermark(StreamNode input, LongUnaryOperator lastWindowEnd) {
        long limit = input.rowSources().stream()
                .flatMap(this::streamIdleInputs)
                .mapToLong(idleInput ->
                        lastWindowEnd.applyAsLong(getIdleAdvance(idleInput).maxEventTime()))
                .reduce(findMinimum(input.rowSources(), this::computeEventWatermark), Math::max);
        return Math.min(computeWatermark(input), limit);
    }

    /** Returns the source, or the incomplete table, that determines the watermark of {@code node}. */
    public StreamNode findLimitingNode(StreamNode node) {
        return switch (node) {
            case SourceNode source -> source;
            case TableNode table -> isSnapshotRead(table) ? table.source() : table;
            case LookupNode lookup ->
                isSnapshotRead(lookup.tableNode()) && computeWatermark(lookup) == computeWatermark(lookup.input())
                        ? findLimitingNode(lookup.input())
                        : lookup.tableNode();
            case JoinNode join ->
                findLimitingNode(computeWatermark(join) == computeWatermark(join.left()) ? join.left() : join.right());
            case SequenceNode sequence -> findLimitingNode(sequence.input());
            case OperatorNode operator -> findLimitingNode(operator.input());
            case UnionNode union ->
                findLimitingNode(Collections.min(union.inputs(), Comparator.comparingLong(this::computeWatermark)));
        };
    }

    /** Returns the time up to which {@code table} has all its versions. */
    public long computeCompleteTime(TableNode table) {
        SourceNode source = table.source();
        return isSnapshotRead(table)
                ? Math.max(
                        computeEventWatermark(source) - 1,
                        getInput(source).getFullyReadTime() - source.time().outOfOrderMillis())
                : MIN_TIME;
    }

    public boolean isSnapshotRead(TableNode table) {
        return getInput(table.source()).isSnapshotRead();
    }

    /** Returns the final time of {@code node} as a join or a sequence reads it. */
    public long computeFinalTime(StreamNode node) {
        return computeFinalTime(node, source -> source.isTable() ? MIN_TIME : computeSourceFinalTime(source));
    }

    /** Returns the final time of a lookup's input, for whichever of the lookup's consumers accepts the oldest events. The rows of a table are never final, so for those it only bounds the versions that they need. */
    public long computeLookupInputFinalTime(LookupNode lookup) {
        OperatorReach reach = new OperatorReach(lookup);
        return computeFinalTime(
                lookup.input(),
                source -> source.isTable()
                        ? computeTableLookupCutoff(source)
                        : IntStream.range(0, plan.metrics().size())
                                .filter(index -> reach.reachesThroughLookups(
                                        plan.metrics().get(index).input()))
                                .mapToObj(epoch.metricVersions()::get)
                                .mapToLong(version -> computeSourceCutoff(source, version)
                                        - getMaxEventAgeMillis(version.metric().window()))
                                .reduce(computeSourceFinalTime(source), Math::min));
    }

    /** With {@code time.field}, an update of any age can need the version of its own time. Kafka timestamps move on. */
    private long computeTableLookupCutoff(SourceNode table) {
        return table.time().field() == null && getInput(table).isSnapshotRead()
                ? Math.max(MIN_TIME, computeEventWatermark(table) - Limits.MAX_LOOKUP_AGE_MILLIS)
                : MIN_TIME;
    }

    private static long getMaxEventAgeMillis(WindowSpec window) {
        return window instanceof WindowSpec.Total ? Limits.MAX_LOOKUP_AGE_MILLIS : window.getMaxLengthMillis();
    }

    /** Returns the time up to which no row can still change the windows of {@code version}, which reads {@code input}. */
    public long computeLatenessCutoff(StreamNode input, MetricVersion version) {
        return computeFinalTime(input, source -> source.isTable() ? MIN_TIME : computeSourceCutoff(source, version));
    }

    /** @param sourceFinalTime applies to the sources that reach {@code node} through no join or sequence */
    private long computeFinalTime(StreamNode node, ToLongFunction<SourceNode> sourceFinalTime) {
        return switch (node) {
            case SourceNode source -> sourceFinalTime.applyAsLong(source);
            case TableNode table -> sourceFinalTime.applyAsLong(table.source());
            case LookupNode lookup ->
                Math.min(computeFinalTime(lookup.input(), sourceFinalTime), computeWatermark(lookup));
            case JoinNode join ->
                Math.min(computeFinalTime(join.left()), computeFinalTime(join.right()) - join.withinMillis());
            case SequenceNode sequence -> computeFinalTime(sequence.input());
            case OperatorNode operator -> computeFinalTime(operator.input(), sourceFinalTime);
            case UnionNode union -> findMinimum(union.inputs(), input -> computeFinalTime(input, sourceFinalTime));
        };
    }

    private long computeSourceCutoff(SourceNode source, MetricVersion version) {
        return version.computeLatenessCutoff(
                getInput(source).streamTime(), source.time().outOfOrderMillis());
    }

    private long computeSourceFinalTime(SourceNode source) {
        return SourceLateness.of(plan, source).computeFinalTime(computeEventWatermark(source));
    }

    /** A source follows whichever of its groups has advanced furthest while idle. */
    private long computeSourceWatermark(SourceNode source) {
        return streamIdleInputs(source)
                .mapToLong(this::computeIdleWatermark)
                .reduce(Math.max(computeEventWatermark(source), computeSourceFinalTime(source)), Math::max);
    }

    private long computeIdleWatermark(InputProgress idleInput) {
        long outOfOrderMillis = plan.sources().stream()
                .filter(source -> source.config().readsAnyOf(idleInput.topics()))
                .mapToLong(source -> source.time().outOfOrderMillis())
                .reduce(0, Math::max);
        CheckpointProgress.IdleAdvance advance = getIdleAdvance(idleInput);
        return Math.min(advance.wallClock() - outOfOrderMillis, advance.maxEventTime() + idleHorizonMillis);
    }

    private long computeEventWatermark(SourceNode source) {
        return getInput(source).streamTime() - source.time().outOfOrderMillis();
    }

    private Stream<InputProgress> streamIdleInputs(SourceNode source) {
        return inputs.stream()
                .filter(input -> input.idleAdvance() != null && source.config().readsAnyOf(input.topics()));
    }

    private static CheckpointProgress.IdleAdvance getIdleAdvance(InputProgress idleInput) {
        return Objects.requireNonNull(idleInput.idleAdvance());
    }

    private InputProgress getInput(SourceNode source) {
        return InputProgress.select(inputs, source.topics());
    }

    private static <T> long findMinimum(List<T> nodes, ToLongFunction<T> time) {
        return nodes.stream().mapToLong(time).min().orElseThrow();
    }
}
