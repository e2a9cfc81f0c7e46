package io.eventd.engine.localagg;

import io.eventd.core.event.Event;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.metric.CompiledConsumers;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.metric.MetricPath;
import io.eventd.core.metric.MetricRowCursor;
import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.shuffle.ShuffleBuffer;
import io.eventd.engine.shuffle.ShuffleMessage;
import io.eventd.engine.state.Slice;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The partial aggregates of one metric since the last flush: one hash table for each {@link Slice}. */
final class LocalMetricAggregator {
    private static final int MAX_POOLED_TABLES = 16;
    private static final int BYTES_PER_TABLE = 4096;

    private final int metricIndex;
    private final CompiledMetric metric;
    private final CachedPredicate filter;

    /** Null if each event is exactly one row, in which case {@link #filter} applies instead. */
    private final @Nullable MetricRowCursor rowCursor;

    private final PrefetchBatch prefetchBatch;
    private final SliceAssigner sliceAssigner;
    private final MetricVersion metricVersion;
    private final long outOfOrderMillis;
    private final Map<Slice, AggregateHashTable> tables = new HashMap<>();
    private final Deque<AggregateHashTable> tablePool = new ArrayDeque<>();
    private @Nullable Slice lastSlice;
    private @Nullable AggregateHashTable lastTable;

    enum Outcome {
        FILTERED,
        AGGREGATED,
        AGGREGATED_DESPITE_LATENESS,
        LATE_FOR_SOME_WINDOWS,
        LATE_FOR_ALL_WINDOWS
    }

    /** @param outOfOrderMillis how far the watermark is behind the stream times that {@link #addEvent} receives */
    LocalMetricAggregator(
            CompiledConsumers.MetricConsumer consumer,
            MetricVersion metricVersion,
            boolean followsLookup,
            long outOfOrderMillis,
            CachedPredicate filter) {
        List<MetricPath> paths = consumer.paths();
        metricIndex = consumer.metricIndex();
        metric = consumer.metric();
        this.metricVersion = metricVersion;
        this.outOfOrderMillis = outOfOrderMillis;
        this.filter = filter;
        rowCursor = paths.size() == 1 && paths.getFirst().rows().isOneRowPerEvent() ? null : new MetricRowCursor(paths);
        prefetchBatch = new PrefetchBatch(metric, consumer.originIndex());
        sliceAssigner = SliceAssigner.of(metricVersion, metric.listHorizons(), followsLookup);
    }

    String metricName() {
        return metric.metric().name();
    }

    /**
     * Aggregates the event's rows into the windows for which it is not late at {@code streamTime}.
     *
     * @param earlierLateness replaces the current rules, unless it is null
     * @param acceptLateEvents true to aggregate it into all its windows
     * @throws io.eventd.core.result.RejectedException if a value is invalid, in which case no accumulator has changed
     */
    Outcome addEvent(
            Event event, long streamTime, @Nullable EarlierLateness earlierLateness, boolean acceptLateEvents) {
        sliceAssigner.assignSlice(event.eventTime);
        Slice slice = sliceAssigner.slice;
        MetricVersion version =
                earlierLateness == null ? metricVersion : earlierLateness.getMetricVersion(metricVersion);
        long latenessCutoff = version.computeLatenessCutoff(streamTime, outOfOrderMillis);
        if (slice == null) {
            boolean late = !acceptLateEvents && sliceAssigner.firstWindowEnd <= latenessCutoff && findFirstRow(event);
            return late ? Outcome.LATE_FOR_ALL_WINDOWS : Outcome.FILTERED;
        }
        if (!findFirstRow(event)) {
            return Outcome.FILTERED;
        }
        Outcome outcome = Outcome.AGGREGATED;
        if (sliceAssigner.firstWindowEnd <= latenessCutoff) {
            outcome = acceptLateEvents ? Outcome.AGGREGATED_DESPITE_LATENESS : Outcome.LATE_FOR_SOME_WINDOWS;
            slice = acceptLateEvents ? slice : sliceAssigner.dropExpiredWindows(latenessCutoff);
            if (slice == null) {
                return Outcome.LATE_FOR_ALL_WINDOWS;
            }
        }
        if (rowCursor == null) {
            prefetchBatch.addRow(event, metric, getTable(slice));
        } else {
            prefetchBatch.addRows(event, rowCursor, getTable(slice));
        }
        return outcome;
    }

    /** Returns false if no row of the event satisfies the metric's {@code where}. */
    private boolean findFirstRow(Event event) {
        if (rowCursor == null) {
            // Another metric's cursor may have left its index, and a retraction must repeat its row's position.
            event.rowIndex = 0;
            return filter.matches(event);
        }
        rowCursor.rewind();
        return rowCursor.advance(event);
    }

    private AggregateHashTable getTable(Slice slice) {
        if (lastTable == null || !slice.equals(lastSlice)) {
            lastSlice = slice;
            lastTable = tables.computeIfAbsent(
                    slice, newSlice -> tablePool.isEmpty() ? new AggregateHashTable(metric) : tablePool.pop());
        }
        return lastTable;
    }

    long estimateHeapBytes() {
        prefetchBatch.flush();
        long bytes = 0;
        for (AggregateHashTable table : tables.values()) {
            bytes += BYTES_PER_TABLE + table.estimateHeapBytes();
        }
        return bytes;
    }

    /**
     * Emits all partial aggregates. The flushed tables replace the pool, because the next interval probably needs the
     * same capacity.
     */
    void flush(ShuffleBuffer shuffleBuffer) {
        prefetchBatch.flush();
        tablePool.clear();
        tables.forEach((slice, table) -> {
            shuffleBuffer.setHeader(ShuffleMessage.PartialAggregates.encodeHeader(metricIndex, slice));
            for (int groupIndex = 0; groupIndex < table.size(); groupIndex++) {
                table.writeEntry(
                        groupIndex,
                        shuffleBuffer.beginEntry(
                                KeyGroupAssignment.assignKeyGroup(table.keys().computeStableHash(groupIndex))));
            }
            if (tablePool.size() < MAX_POOLED_TABLES) {
                tablePool.push(table.clear());
            }
        });
        tables.clear();
        lastTable = null;
    }
}
