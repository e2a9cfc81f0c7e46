package io.eventd.engine.localagg;

import io.eventd.core.event.Event;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.metric.CompiledConsumers;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.row.Row;
import io.eventd.core.stream.RowStream;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import io.eventd.engine.localagg.LocalMetricAggregator.Outcome;
import io.eventd.engine.shuffle.ShuffleBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes the events of a source, or the rows of a keyed operator, to their consumers: it pre-aggregates them for each
 * metric, and sends them to each keyed operator. It flushes at each barrier and when its memory limit is exceeded.
 */
public final class LocalAggregation implements EventConsumer {
    /** The sources and keyed operators share this limit equally. */
    private static final long MAX_MEMORY_BYTES = 32 << 20;

    private static final int EVENTS_PER_MEMORY_CHECK = 512;

    private final CompiledConsumers consumers;
    private final long maxMemoryBytes;
    private final LocalMetricAggregator[] metrics;
    private final CachedPredicate[] filters;
    private final KeyedInputSender[] keyedInputs;
    private final boolean acceptLateEvents;
    private final boolean countsLateInStream;

    /** False for a keyed operator's rows. The source has reported those that are late, so they are skipped silently. */
    private final boolean readsSource;

    private final long outOfOrderMillis;
    private final OutcomeRecorder outcomeRecorder;
    private final ShuffleBuffer shuffleBuffer;
    private int eventsSinceMemoryCheck;

    // The outcome of the current event.
    private final Set<String> rejectingMetrics = new LinkedHashSet<>();
    private @Nullable RejectedException firstRejection;
    private boolean aggregated;
    private boolean lateInStream;

    /** Metrics share the result of a {@code where} only if they read the same stream. */
    private record FilterKey(RowStream rows, @Nullable String where) {}

    public LocalAggregation(
            JobSpec job,
            CompiledConsumers consumers,
            boolean acceptLateEvents,
            OutcomeRecorder outcomeRecorder,
            Consumer<byte[]> downstream) {
        this.outcomeRecorder = outcomeRecorder;
        this.consumers = consumers;
        PipelinePlan plan = job.plan();
        maxMemoryBytes = MAX_MEMORY_BYTES
                / (plan.sources().size() + plan.keyedOperators().size());
        readsSource = consumers.origin() instanceof SourceNode;
        outOfOrderMillis = readsSource ? consumers.origin().time().outOfOrderMillis() : 0;
        Map<FilterKey, CachedPredicate> filterByKey = new HashMap<>();
        metrics = new LocalMetricAggregator[consumers.metrics().size()];
        Arrays.setAll(metrics, index -> {
            CompiledConsumers.MetricConsumer consumer = consumers.metrics().get(index);
            MetricVersion version = job.epoch().metricVersions().get(consumer.metricIndex());
            CachedPredicate filter = filterByKey.computeIfAbsent(
                    new FilterKey(
                            consumer.paths().getFirst().rows(), version.metric().where()),
                    key -> new CachedPredicate(consumer.metric()));
            boolean followsLookup = consumers.origin() instanceof LookupNode;
            return new LocalMetricAggregator(consumer, version, followsLookup, outOfOrderMillis, filter);
        });
        filters = filterByKey.values().toArray(CachedPredicate[]::new);
        keyedInputs = consumers.keyedInputs().stream()
                .map(input -> new KeyedInputSender(job.epoch(), plan, input, downstream))
                .toArray(KeyedInputSender[]::new);
        this.acceptLateEvents = acceptLateEvents;
        countsLateInStream = job.mode() == InputMode.FILES;
        shuffleBuffer = new ShuffleBuffer(downstream);
    }

    @Override
    public boolean processEvent(Event event, long streamTime) {
        return processEvent(event, streamTime, null);
    }

    /**
     * Passes an event or a row to its consumers.
     *
     * @param streamTime for a keyed operator's row, its {@link Row#partitionWatermark}
     * @param earlierLateness null unless the row was read before the last upgrade. Nothing downstream has expired for it,
     *     because final times do not pass the watermark of the lookup in which it has waited
     */
    public boolean processEvent(Event event, long streamTime, @Nullable EarlierLateness earlierLateness) {
        aggregated = lateInStream = false;
        consumers.beginEvent();
        for (CachedPredicate filter : filters) {
            filter.reset();
        }
        boolean cannotBeLate = !readsSource && streamTime == Row.NO_WATERMARK;
        for (LocalMetricAggregator metric : metrics) {
            try {
                Outcome outcome = metric.addEvent(event, streamTime, earlierLateness, acceptLateEvents || cannotBeLate);
                if (recordOutcome(outcome)) {
                    String windows = outcome == Outcome.LATE_FOR_ALL_WINDOWS ? "its window" : "some of its windows";
                    addRejection(createLateRejection(event, streamTime, windows), List.of(metric.metricName()));
                }
            } catch (RejectedException invalidValue) {
                addRejection(invalidValue, List.of(metric.metricName()));
            }
        }
        if (keyedInputs.length > 0) {
            sendToKeyedInputs(event, streamTime, earlierLateness);
        }
        boolean rejected = firstRejection != null;
        if (firstRejection == null) {
            outcomeRecorder.recordAccepted(aggregated);
        } else {
            outcomeRecorder.recordRejected(event, firstRejection, List.copyOf(rejectingMetrics), aggregated);
            rejectingMetrics.clear();
            firstRejection = null;
        }
        if (lateInStream && countsLateInStream) {
            outcomeRecorder.recordLateInStream();
        }
        if (++eventsSinceMemoryCheck == EVENTS_PER_MEMORY_CHECK) {
            flushIfMemoryExceeded();
        }
        return aggregated || !rejected;
    }

    private void sendToKeyedInputs(Event event, long streamTime, @Nullable EarlierLateness earlierLateness) {
        // Even the first event of a partition can be late after an upgrade, so it needs a watermark.
        long watermark = readsSource ? Math.max(streamTime - outOfOrderMillis, Row.NO_WATERMARK + 1) : streamTime;
        for (KeyedInputSender input : keyedInputs) {
            try {
                if (earlierLateness != null) {
                    input.addEarlierRow(event, watermark, earlierLateness);
                } else if (recordOutcome(input.addEvent(event, watermark, acceptLateEvents))) {
                    addRejection(
                            createLateRejection(event, streamTime, "the stream " + input.getStreamName()),
                            input.getLateMetricNames());
                }
            } catch (RejectedException invalidValue) {
                addRejection(invalidValue, input.getAllMetricNames());
            }
        }
    }

    /** Returns true if the outcome makes the event a late dead letter. */
    private boolean recordOutcome(Outcome outcome) {
        if (outcome == Outcome.FILTERED) {
            return false;
        }
        aggregated |= outcome != Outcome.LATE_FOR_ALL_WINDOWS;
        lateInStream |= outcome == Outcome.AGGREGATED_DESPITE_LATENESS;
        return (outcome == Outcome.LATE_FOR_SOME_WINDOWS || outcome == Outcome.LATE_FOR_ALL_WINDOWS) && readsSource;
    }

    private void addRejection(RejectedException rejection, List<String> metricNames) {
        rejectingMetrics.addAll(metricNames);
        firstRejection = firstRejection == null ? rejection : firstRejection;
    }

    private static RejectedException createLateRejection(Event event, long streamTime, String consumer) {
        return new RejectedException(
                RejectionReason.LATE,
                "event time " + Instant.ofEpochMilli(event.eventTime) + " is too late for " + consumer
                        + ": the stream time of its partition is " + Instant.ofEpochMilli(streamTime));
    }

    private void flushIfMemoryExceeded() {
        eventsSinceMemoryCheck = 0;
        long bytes = 0;
        for (LocalMetricAggregator metric : metrics) {
            bytes += metric.estimateHeapBytes();
        }
        if (bytes > maxMemoryBytes) {
            flush();
        }
    }

    @Override
    public void flush() {
        for (LocalMetricAggregator metric : metrics) {
            metric.flush(shuffleBuffer);
        }
        shuffleBuffer.flush();
        for (KeyedInputSender input : keyedInputs) {
            input.flush();
        }
    }
}
