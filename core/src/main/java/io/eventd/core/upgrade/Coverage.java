package io.eventd.core.upgrade;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.BackfillScope;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.window.WindowAssigner;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * The results that a new metric version computes from the retained input.
 *
 * @param requestedTime it is to compute the windows that end after this time
 * @param maxMissingTime an upper bound on the times of the rows that it lacks, or the minimum for a running total
 * @param maxUnreadTime that bound for a running total too
 */
record Coverage(WindowSpec window, long requestedTime, long maxMissingTime, long maxUnreadTime) {
    /** @param cutoverTimes see {@link RetainedInput} */
    static Coverage of(MetricNode node, long requestedTime, Map<String, Long> cutoverTimes) {
        WindowSpec window = node.metric().window();
        long maxUnreadTime = findMaxMissingTime(node.input(), cutoverTimes);
        return new Coverage(
                window,
                window.hasBounds() ? Math.max(MIN_TIME, requestedTime) : MIN_TIME,
                // A running total counts every event that is read.
                window instanceof WindowSpec.Total ? MIN_TIME : maxUnreadTime,
                maxUnreadTime);
    }

    /** A table lacks no row of any particular time, because it is read from its start. */
    private static long findMaxMissingTime(StreamNode node, Map<String, Long> cutoverTimes) {
        if (node instanceof SourceNode source) {
            return source.topics().stream()
                    .mapToLong(topic -> source.isTable() ? MIN_TIME : cutoverTimes.getOrDefault(topic, MIN_TIME))
                    .reduce(MIN_TIME, Math::max);
        }
        List<Long> inputTimes = node.inputs().stream()
                .map(input -> findMaxMissingTime(input, cutoverTimes))
                .toList();
        long time = Collections.max(inputTimes);
        return node instanceof JoinNode join && inputTimes.getLast() > MIN_TIME
                ? Math.max(time, inputTimes.getLast() + join.beforeMillis())
                : time;
    }

    /** @param minResultTimestamp see {@link BackfillScope} */
    BackfillScope toBackfillScope(long minResultTimestamp) {
        return new BackfillScope(
                getMinWindowEnd(), minResultTimestamp, MIN_TIME, maxUnreadTime > MIN_TIME ? maxUnreadTime : null);
    }

    long getMinWindowEnd() {
        return requestedTime == MIN_TIME ? MIN_TIME : requestedTime + 1;
    }

    /** See {@link MetricVersion#cutoverTime}. */
    long computeCutoverTime() {
        if (requestedTime == MIN_TIME || !hasAlignedWindows()) {
            return maxMissingTime;
        }
        WindowAssigner assigner = WindowAssigner.of(window);
        return Math.max(maxMissingTime, assigner.getWindowStart(assigner.findFirstWindowIndex(requestedTime)) - 1);
    }

    /** Returns true if a result that lacks rows may end after {@code time}. */
    boolean hasIncompleteWindowAfter(long time) {
        return maxMissingTime > MIN_TIME && computeLastIncompleteEnd() > time;
    }

    /** Returns true if {@code previous}, which has the same windows, has a result that lacks rows here and ends after {@code time}. */
    boolean losesWindowOf(MetricVersion previous, long time) {
        long lastIncompleteStart = maxMissingTime;
        if (hasAlignedWindows()) {
            WindowAssigner assigner = WindowAssigner.of(window);
            lastIncompleteStart = assigner.getWindowStart(assigner.findLastWindowIndex(maxMissingTime));
        }
        return hasIncompleteWindowAfter(time) && lastIncompleteStart > previous.cutoverTime();
    }

    /** A session that starts within a gap of a missing row lasts at least one more gap. */
    long computeLastIncompleteEnd() {
        if (hasAlignedWindows()) {
            WindowAssigner assigner = WindowAssigner.of(window);
            return assigner.getWindowEnd(assigner.findLastWindowIndex(maxMissingTime));
        }
        return maxMissingTime + window.getMaxLengthMillis() * (window instanceof WindowSpec.Session ? 2 : 1);
    }

    /** Returns a verb phrase for the upgrade plan. */
    String describe() {
        if (hasIncompleteWindowAfter(requestedTime)) {
            String results = window instanceof WindowSpec.Trailing
                    ? "has no results before " + Instant.ofEpochMilli(computeLastIncompleteEnd())
                    : "has the windows that start after " + Instant.ofEpochMilli(maxMissingTime);
            return results + ", because earlier input is missing";
        }
        return requestedTime == MIN_TIME
                ? "has all of the input"
                : "has the windows that end after " + Instant.ofEpochMilli(requestedTime);
    }

    private boolean hasAlignedWindows() {
        return window instanceof WindowSpec.Fixed || window instanceof WindowSpec.Calendar;
    }
}
