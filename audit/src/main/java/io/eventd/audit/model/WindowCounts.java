package io.eventd.audit.model;

import io.eventd.audit.operator.RowHeader;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.ReferenceWindowAssigner;
import io.eventd.core.Limits;
import io.eventd.core.journal.MetricVersion;

/** The windows of a row: first those that its metric version does not cover and those that it is late for, then the rest. */
record WindowCounts(long total, long beforeCutover, long late) {
    /** @param readWatermark the watermark of the event's partition when it was read, or {@link RowHeader#NEVER_LATE} */
    static WindowCounts countAtWatermark(
            MetricVersionHistory history, MetricVersion version, long time, long readWatermark) {
        return count(history, version, time, computeLatenessCutoff(version, readWatermark));
    }

    /** Like {@link #countAtWatermark} for a row that passes a lookup, which can also be late for a running total. */
    static WindowCounts countAfterLookup(
            MetricVersionHistory history, MetricVersion version, long time, long readWatermark) {
        WindowCounts windows = countAtWatermark(history, version, time, readWatermark);
        boolean lateForTotal = history.isRunningTotal()
                && windows.beforeCutover == 0
                && time + Limits.MAX_LOOKUP_AGE_MILLIS <= computeLatenessCutoff(version, readWatermark);
        return lateForTotal ? new WindowCounts(1, 0, 1) : windows;
    }

    private static long computeLatenessCutoff(MetricVersion version, long readWatermark) {
        return readWatermark == RowHeader.NEVER_LATE
                ? Long.MIN_VALUE
                : Math.max(
                        version.cleanupTime(), readWatermark - version.metric().latenessMillis());
    }

    private static WindowCounts count(
            MetricVersionHistory history, MetricVersion version, long time, long latenessCutoff) {
        ReferenceWindowAssigner assigner = history.assigner();
        if (assigner == null) {
            return history.hasSessions()
                    ? new WindowCounts(1, 0, time + history.gapMillis() <= latenessCutoff ? 1 : 0)
                    : new WindowCounts(1, time <= version.cutoverTime() ? 1 : 0, 0);
        }
        long firstIndex = assigner.findFirstWindowIndex(time);
        long total = assigner.findLastWindowIndex(Math.min(time, version.lastWindowStart())) - firstIndex + 1;
        long beforeCutover = 0;
        long late = 0;
        for (long windowIndex = firstIndex; windowIndex < firstIndex + total; windowIndex++) {
            boolean covered = assigner.getWindowStart(windowIndex) > version.cutoverTime();
            // An event is also late for a window that a backfill left to an earlier generation.
            if (assigner.getWindowEnd(windowIndex) <= latenessCutoff && (covered || version.backfill() != null)) {
                late++;
            } else if (covered) {
                break;
            } else {
                beforeCutover++;
            }
        }
        return new WindowCounts(total, beforeCutover, late);
    }
}
