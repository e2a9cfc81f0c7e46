package io.eventd.audit.scope;

import static io.eventd.core.Limits.MAX_OUTLIER_RUN_LENGTH;
import static io.eventd.core.Limits.MAX_TIME_STEP_MILLIS;
import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;
import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.Limits;
import io.eventd.core.journal.StreamTimeAdjustment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The stream time of one partition, recomputed from its records and the journal's adjustment records. */
public final class ReplayedStreamTime {
    private final long currentRulesOffset;
    private final NavigableMap<Long, Long> advancesByOffset = new TreeMap<>();
    private final NavigableMap<Long, StreamTimeAdjustment> clampsByOffset = new TreeMap<>();

    /** The times of the consecutive events, up to the last one, that were too far ahead to advance the stream time. */
    private final List<Long> outlierRun = new ArrayList<>();

    /** The times of the partition's first events, while the stream time depends on them alone. */
    private final List<Long> initialTimes = new ArrayList<>();

    private boolean provisional = true;
    private long time = MIN_TIME;
    private long maxEventTime = MIN_TIME;

    /** @param currentRulesOffset the records before this offset were read by eventd 0.1, which had no outlier rule */
    public ReplayedStreamTime(long currentRulesOffset) {
        this.currentRulesOffset = currentRulesOffset;
    }

    public void addAdjustment(StreamTimeAdjustment adjustment) {
        switch (adjustment.cause()) {
            case ADVANCED -> advancesByOffset.merge(adjustment.firstOffset(), adjustment.time(), Math::max);
            case CLAMPED -> clampsByOffset.put(adjustment.firstOffset(), adjustment);
        }
    }

    /** Declares that the replay lacks the partition's first records, so its own first records may be outliers. */
    void skipInitialRecords() {
        provisional = false;
    }

    /** Returns the stream time before the record at {@code offset}. */
    public long getTimeBefore(long offset) {
        while (!advancesByOffset.isEmpty() && advancesByOffset.firstKey() <= offset) {
            time = Math.max(time, advancesByOffset.pollFirstEntry().getValue());
            provisional = false;
        }
        return time;
    }

    /**
     * Applies an event. Returns false, without applying it, if {@code eventTime} is too far in the future.
     *
     * @param latenessHorizonMillis an event this far behind is late for everything, and does not end a run of outliers
     */
    public boolean tryAdvance(long offset, long timestamp, long eventTime, long latenessHorizonMillis) {
        long limit = timestamp < 0 ? MAX_TIME : Math.min(timestamp, MAX_TIME);
        Map.Entry<Long, StreamTimeAdjustment> clamp = clampsByOffset.floorEntry(offset);
        if (clamp != null && clamp.getValue().lastOffset() >= offset) {
            limit = Math.min(limit, clamp.getValue().time());
        }
        if (eventTime > limit + Limits.MAX_FUTURE_MILLIS) {
            return false;
        }
        maxEventTime = Math.max(maxEventTime, eventTime);
        long limitedTime = Math.min(eventTime, limit);
        if (offset < currentRulesOffset) {
            time = Math.max(time, limitedTime);
            provisional = false;
        } else {
            applyOutlierRule(limitedTime, time - eventTime >= latenessHorizonMillis);
        }
        return true;
    }

    private void applyOutlierRule(long eventTime, boolean late) {
        boolean resetsTime =
                provisional && initialTimes.stream().allMatch(earlier -> earlier - eventTime > MAX_TIME_STEP_MILLIS);
        if (provisional) {
            initialTimes.add(eventTime);
            provisional = initialTimes.size() <= MAX_OUTLIER_RUN_LENGTH;
        }
        if (late && !resetsTime) {
            return;
        }
        if (resetsTime || eventTime - time <= MAX_TIME_STEP_MILLIS) {
            time = resetsTime ? eventTime : Math.max(time, eventTime);
            outlierRun.clear();
            return;
        }
        outlierRun.add(eventTime);
        if (outlierRun.size() > MAX_OUTLIER_RUN_LENGTH) {
            acceptOutlierRun();
        }
    }

    /** Advances to the least time of the run and then over its small steps. The events after the last step remain. */
    private void acceptOutlierRun() {
        time = Math.max(time, Collections.min(outlierRun));
        int acceptedCount = 0;
        for (int index = 0; index < outlierRun.size(); index++) {
            if (outlierRun.get(index) - time <= MAX_TIME_STEP_MILLIS) {
                time = Math.max(time, outlierRun.get(index));
                acceptedCount = index + 1;
            }
        }
        outlierRun.subList(0, acceptedCount).clear();
    }

    public long time() {
        return time;
    }

    /** Returns the stream time, or the minimum time while a later event may still reset it. */
    public long confirmedTime() {
        return provisional ? MIN_TIME : time;
    }

    public long maxEventTime() {
        return maxEventTime;
    }
}
