package io.eventd.audit.model;

import io.eventd.audit.scope.CheckpointOffsets;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.MetricVersionIndex;
import io.eventd.audit.scope.ReferenceHorizons;
import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Recounts the results of trailing windows, in key order, at any number of points in their past. Each point has its own
 * accumulators, and nothing is ever subtracted.
 */
public final class TrailingRecounter {
    private final PeekingIterator<Input> inputs;
    private final CheckpointOffsets checkpointOffsets;
    private final SpillDirectory spillDirectory;
    private final Map<Integer, TrailingMetric> metricsByOwnerIndex = new HashMap<>();

    /**
     * The state of a trailing window as of {@code time}, over the input of a checkpoint.
     *
     * @param checkpointId {@link #ALL_INPUT} for the audited checkpoint
     */
    public record RecountPoint(long time, long checkpointId) {
        public static final long ALL_INPUT = Long.MAX_VALUE;
    }

    /** @param resultKey differs from the input's group in a ranking */
    record Input(ResultKey resultKey, SortedAggregateInput row) {}

    private record TrailingMetric(AuditedMetric audited, ReferenceHorizons horizons, ResultEvaluator evaluator) {}

    TrailingRecounter(
            MetricVersionIndex histories,
            PeekingIterator<Input> inputs,
            CheckpointOffsets checkpointOffsets,
            SpillDirectory spillDirectory) {
        this.inputs = inputs;
        this.checkpointOffsets = checkpointOffsets;
        this.spillDirectory = spillDirectory;
        for (MetricVersionHistory history : histories.all()) {
            if (history.metric().window() instanceof WindowSpec.Trailing window) {
                AuditedMetric audited = AuditedMetric.compileForResults(history);
                List<Long> lengthsMillis = audited.calls().stream()
                        .map(call -> audited.compiled().getHorizon(call.call()).lengthMillis())
                        .toList();
                metricsByOwnerIndex.put(
                        history.index(),
                        new TrailingMetric(
                                audited,
                                new ReferenceHorizons(window, lengthsMillis),
                                new ResultEvaluator(audited.compiled())));
            }
        }
    }

    public ReferenceHorizons getHorizons(int ownerIndex) {
        return getMetric(ownerIndex).horizons();
    }

    /** Returns the next result that has ever had an input. */
    public Optional<ResultKey> peekKey() {
        return inputs.hasNext() ? Optional.of(inputs.peek().resultKey()) : Optional.empty();
    }

    /**
     * Consumes the inputs of {@code key}, which must not follow {@link #peekKey}.
     *
     * @param points in ascending order of both time and checkpoint
     * @return the result at each point that has an input in its horizon, by the index of the point
     */
    public Map<Integer, ExpectedResult> recount(ResultKey key, List<RecountPoint> points) {
        TrailingMetric metric = getMetric(key.ownerIndex());
        Map<Integer, ExpectedResult> results = new HashMap<>();
        metric.evaluator()
                .evaluateResults(
                        spillDirectory,
                        groups -> aggregateGroups(key, metric, points, groups),
                        result -> results.put((int) result.key().windowStart(), result));
        return results;
    }

    /** The window start of each aggregate is the index of its point. */
    private void aggregateGroups(
            ResultKey key, TrailingMetric metric, List<RecountPoint> points, Consumer<WindowAggregate> out) {
        NavigableMap<Long, Integer> firstIndexByCheckpoint = new TreeMap<>();
        IntStream.range(0, points.size())
                .forEach(index ->
                        firstIndexByCheckpoint.putIfAbsent(points.get(index).checkpointId(), index));
        long[] minStartTimes = points.stream()
                .mapToLong(point -> metric.horizons().computeMinStartTime(point.time()))
                .toArray();
        while (inputs.hasNext(next -> next.resultKey().equals(key))) {
            ResultKey groupKey = inputs.peek().row().key();
            Map<Integer, WindowAccumulator> accumulators = new HashMap<>();
            while (inputs.hasNext(next -> next.row().key().hasSameGroup(groupKey))) {
                SortedAggregateInput row = inputs.next().row();
                List<List<Value>> arguments = metric.audited().readArguments(row);
                Map.Entry<Long, Integer> first =
                        firstIndexByCheckpoint.ceilingEntry(checkpointOffsets.findFirstCheckpointId(row.position()));
                for (int index = first == null ? points.size() : first.getValue();
                        index < points.size() && minStartTimes[index] <= row.eventTime();
                        index++) {
                    accumulators
                            .computeIfAbsent(
                                    index, _ -> new WindowAccumulator(metric.audited(), spillDirectory, points.size()))
                            .add(
                                    row,
                                    selectArguments(
                                            metric.horizons(),
                                            arguments,
                                            row.eventTime(),
                                            points.get(index).time()));
                }
            }
            accumulators.forEach((index, accumulator) ->
                    out.accept(accumulator.toAggregate(new ResultKey(key.ownerIndex(), groupKey.group(), index))));
        }
    }

    /** Omits the arguments of the calls whose horizon excludes {@code eventTime} as of {@code time}. */
    private static List<List<Value>> selectArguments(
            ReferenceHorizons horizons, List<List<Value>> arguments, long eventTime, long time) {
        List<List<Value>> selected = new ArrayList<>(arguments);
        for (int callIndex = 0; callIndex < selected.size(); callIndex++) {
            if (eventTime < horizons.computeStartTime(horizons.lengthsMillis().get(callIndex), time)) {
                selected.set(callIndex, List.of());
            }
        }
        return selected;
    }

    private TrailingMetric getMetric(int ownerIndex) {
        return Objects.requireNonNull(metricsByOwnerIndex.get(ownerIndex));
    }
}
