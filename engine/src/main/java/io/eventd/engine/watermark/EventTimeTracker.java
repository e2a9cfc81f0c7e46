package io.eventd.engine.watermark;

import static io.eventd.core.journal.EventTimeBounds.MAX_OUTLIER_COUNT;

import io.eventd.core.Limits;
import io.eventd.core.journal.EventTimeBounds;
import java.util.Arrays;

/** Maintains the {@link EventTimeBounds} of one partition, without an allocation for each event. */
final class EventTimeTracker {
    /** The first {@code outlierCount} elements are in ascending order. The stream time may since have passed some. */
    private final long[] outlierTimes = new long[MAX_OUTLIER_COUNT + 1];

    private int outlierCount;
    private long maxInlierTime;

    EventTimeTracker(EventTimeBounds restoredBounds) {
        maxInlierTime = restoredBounds.maxInlierTime();
        restoredBounds.outlierTimes().forEach(this::addOutlier);
    }

    void addEvent(long eventTime, long confirmedStreamTime) {
        if (eventTime <= confirmedStreamTime + Limits.MAX_TIME_STEP_MILLIS) {
            maxInlierTime = Math.max(maxInlierTime, eventTime);
        } else {
            addOutlier(eventTime);
        }
    }

    private void addOutlier(long eventTime) {
        int index = -Arrays.binarySearch(outlierTimes, 0, outlierCount, eventTime) - 1;
        if (index < 0) {
            return;
        }
        System.arraycopy(outlierTimes, index, outlierTimes, index + 1, outlierCount++ - index);
        outlierTimes[index] = eventTime;
        if (outlierCount > MAX_OUTLIER_COUNT) {
            maxInlierTime = Math.max(maxInlierTime, outlierTimes[0]);
            System.arraycopy(outlierTimes, 1, outlierTimes, 0, --outlierCount);
        }
    }

    /** Returns the bounds in which only the events that are far ahead of {@code streamTime} are outliers. */
    EventTimeBounds computeBounds(long streamTime) {
        return new EventTimeBounds(
                        maxInlierTime,
                        Arrays.stream(outlierTimes, 0, outlierCount).boxed().toList())
                .acceptOutliersThrough(streamTime + Limits.MAX_TIME_STEP_MILLIS);
    }
}
