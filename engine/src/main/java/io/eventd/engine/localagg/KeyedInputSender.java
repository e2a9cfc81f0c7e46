package io.eventd.engine.localagg;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.event.Event;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.metric.KeyedInput;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.OperatorReach;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceLateness;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.row.Row;
import io.eventd.engine.localagg.LocalMetricAggregator.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Sends the rows of each event to one input of a keyed operator, unless the event is late for everything downstream.
 * Lateness is judged before the shuffle, because only a source has the whole event for a dead letter. After a join or a
 * sequence nothing is late. After a lookup, consumers apply their rule again by the row's partition watermark.
 */
final class KeyedInputSender {
    private final RowPartitioner partitioner;
    private final String streamName;
    private final boolean isLookup;

    /** The metrics that the input reaches through a join or a sequence. */
    private final List<String> orderedMetricNames = new ArrayList<>();

    /** The metrics that the input reaches through lookups only. */
    private final List<LookupMetric> lookupMetrics = new ArrayList<>();

    private final List<String> allMetricNames;
    private final Map<String, SourceLateness> latenessByTopic = new HashMap<>();
    private final List<String> lateMetricNames = new ArrayList<>();

    /** An event is not late if it is after both this time and its partition's watermark. */
    private long maxExpiredTime = MIN_TIME;

    private record LookupMetric(MetricVersion version, SliceAssigner sliceAssigner) {}

    KeyedInputSender(DefinitionEpoch epoch, PipelinePlan plan, KeyedInput input, Consumer<byte[]> downstream) {
        partitioner = new RowPartitioner(plan, input, downstream);
        KeyedOperatorNode operator = input.operator();
        streamName = operator.streamName();
        isLookup = operator instanceof LookupNode;

        OperatorReach reach = new OperatorReach(operator);
        allMetricNames = reach.findMetricNames(plan);
        for (int metricIndex = 0; metricIndex < plan.metrics().size(); metricIndex++) {
            StreamNode metricInput = plan.metrics().get(metricIndex).input();
            MetricVersion version = epoch.metricVersions().get(metricIndex);
            if (reach.reachesInOrder(metricInput)) {
                orderedMetricNames.add(version.metric().name());
            }
            if (reach.reachesThroughLookups(metricInput)) {
                lookupMetrics.add(new LookupMetric(version, SliceAssigner.of(version, List.of(), true)));
                maxExpiredTime = Math.max(maxExpiredTime, version.cleanupTime());
            }
        }
        for (SourceNode source : operator.inputs().get(input.inputIndex()).rowSources()) {
            SourceLateness lateness = SourceLateness.of(plan, source);
            source.topics().forEach(topic -> latenessByTopic.put(topic, lateness));
            maxExpiredTime = Math.max(maxExpiredTime, lateness.minFinalTime());
        }
    }

    String getStreamName() {
        return streamName;
    }

    List<String> getAllMetricNames() {
        return allMetricNames;
    }

    /** Returns the metrics for which the last event was late. */
    List<String> getLateMetricNames() {
        return lateMetricNames;
    }

    /**
     * Sends the event's rows.
     *
     * @param partitionWatermark {@link Row#NO_WATERMARK} for a row that cannot be late
     * @throws RejectedException if a row or its key cannot be evaluated, in which case none has been sent
     */
    Outcome addEvent(Event event, long partitionWatermark, boolean acceptLateEvents) {
        if (!partitioner.findFirstRow(event)) {
            return Outcome.FILTERED;
        }
        Outcome outcome = Outcome.AGGREGATED;
        if (partitionWatermark != Row.NO_WATERMARK && event.eventTime <= Math.max(partitionWatermark, maxExpiredTime)) {
            outcome = judgeLateness(event, partitionWatermark);
        }
        if (acceptLateEvents && outcome != Outcome.AGGREGATED) {
            outcome = Outcome.AGGREGATED_DESPITE_LATENESS;
        }
        if (outcome != Outcome.LATE_FOR_ALL_WINDOWS) {
            partitioner.sendRows(event, isLookup && !acceptLateEvents ? partitionWatermark : Row.NO_WATERMARK);
        }
        return outcome;
    }

    /** Like {@link #addEvent}, for a row that an earlier epoch read. The consumers of a lookup judge it themselves. */
    void addEarlierRow(Event row, long partitionWatermark, EarlierLateness lateness) {
        if ((isLookup || !lateness.isLateForOrdering(row, partitionWatermark)) && partitioner.findFirstRow(row)) {
            partitioner.sendRows(row, isLookup ? partitionWatermark : Row.NO_WATERMARK);
        }
    }

    private Outcome judgeLateness(Event event, long partitionWatermark) {
        lateMetricNames.clear();
        boolean accepted = false;
        if (event.eventTime
                > Objects.requireNonNull(latenessByTopic.get(event.topic)).computeFinalTime(partitionWatermark)) {
            accepted = !orderedMetricNames.isEmpty();
        } else if (!orderedMetricNames.isEmpty()) {
            lateMetricNames.addAll(orderedMetricNames);
        }
        for (int index = 0; index < lookupMetrics.size(); index++) {
            MetricVersion version = lookupMetrics.get(index).version();
            SliceAssigner sliceAssigner = lookupMetrics.get(index).sliceAssigner();
            long latenessCutoff = version.computeLatenessCutoff(partitionWatermark, 0);
            sliceAssigner.assignSlice(event.eventTime);
            if (sliceAssigner.firstWindowEnd <= latenessCutoff) {
                lateMetricNames.add(version.metric().name());
                accepted |= sliceAssigner.dropExpiredWindows(latenessCutoff) != null;
            } else {
                accepted |= sliceAssigner.slice != null;
            }
        }
        if (lateMetricNames.isEmpty()) {
            return Outcome.AGGREGATED;
        }
        return accepted ? Outcome.LATE_FOR_SOME_WINDOWS : Outcome.LATE_FOR_ALL_WINDOWS;
    }

    void flush() {
        partitioner.flush();
    }
}
