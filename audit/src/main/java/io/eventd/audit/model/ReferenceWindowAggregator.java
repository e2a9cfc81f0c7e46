package io.eventd.audit.model;

import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.ReferenceWindowAssigner;
import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.value.Value;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Aggregates one metric's inputs into windows. Inputs arrive ordered by group and event time, so only the windows that
 * contain the current time are in memory. Each event is added to each of its windows: there is no slicing.
 */
final class ReferenceWindowAggregator {
    private final AuditedMetric metric;
    private final MetricVersionHistory history;
    private final long gapMillis;
    private final long maxWindowStart;
    private final SpillDirectory spillDirectory;
    private final Consumer<WindowAggregate> out;
    private final long maxOpenWindows;

    private final NavigableMap<Long, WindowAccumulator> openWindowsByStart = new TreeMap<>();
    private String group = "";

    /** @param out receives the results in key order */
    ReferenceWindowAggregator(AuditedMetric metric, SpillDirectory spillDirectory, Consumer<WindowAggregate> out) {
        this.metric = metric;
        this.history = metric.history();
        this.gapMillis = history.gapMillis();
        this.maxWindowStart = history.latestVersion().lastWindowStart();
        this.spillDirectory = spillDirectory;
        this.out = out;
        ReferenceWindowAssigner assigner = history.assigner();
        this.maxOpenWindows = assigner == null ? 1 : assigner.estimateWindowsPerEvent();
    }

    void aggregateAll(PeekingIterator<SortedAggregateInput> inputs) {
        while (inputs.hasNext(next -> next.key().ownerIndex() == history.index())) {
            SortedAggregateInput next = inputs.next();
            emitWindowsEndingBy(next.key().group().equals(group) ? next.eventTime() : Long.MAX_VALUE);
            group = next.key().group();
            add(next);
        }
        emitWindowsEndingBy(Long.MAX_VALUE);
    }

    private void emitWindowsEndingBy(long time) {
        while (!openWindowsByStart.isEmpty() && openWindowsByStart.firstEntry().getValue().end <= time) {
            Map.Entry<Long, WindowAccumulator> window = openWindowsByStart.pollFirstEntry();
            out.accept(window.getValue().toAggregate(new ResultKey(history.index(), group, window.getKey())));
        }
    }

    private void add(SortedAggregateInput event) {
        List<List<Value>> arguments = metric.readArguments(event);
        ReferenceWindowAssigner assigner = history.assigner();
        if (assigner != null) {
            long lastIndex = assigner.findLastWindowIndex(Math.min(event.eventTime(), maxWindowStart));
            for (long windowIndex = assigner.findFirstWindowIndex(event.eventTime()) + event.skippedWindowCount();
                    windowIndex <= lastIndex;
                    windowIndex++) {
                getOrCreateWindow(assigner.getWindowStart(windowIndex), assigner.getWindowEnd(windowIndex))
                        .add(event, arguments);
            }
        } else if (gapMillis > 0) {
            long start = openWindowsByStart.isEmpty() ? event.eventTime() : openWindowsByStart.firstKey();
            getOrCreateWindow(start, event.eventTime() + gapMillis).add(event, arguments);
        } else {
            getOrCreateWindow(ResultKey.TOTAL, Long.MAX_VALUE).add(event, arguments);
        }
    }

    private WindowAccumulator getOrCreateWindow(long start, long end) {
        WindowAccumulator accumulator = openWindowsByStart.computeIfAbsent(
                start, _ -> new WindowAccumulator(metric, spillDirectory, maxOpenWindows));
        accumulator.end = end;
        return accumulator;
    }
}
