package io.eventd.core.journal;

import java.util.List;
import java.util.stream.Stream;

/**
 * Bounds the times of the events that have been read: each is at or before {@code maxInlierTime}, or is one of {@code
 * outlierTimes}.
 *
 * @param outlierTimes in ascending order, and all after {@code maxInlierTime}
 */
public record EventTimeBounds(long maxInlierTime, List<Long> outlierTimes) {
    /** Beyond this count, the least outliers are treated as inliers. */
    public static final int MAX_OUTLIER_COUNT = 64;

    public static final EventTimeBounds EMPTY = withoutOutliers(CheckpointProgress.MIN_TIME);

    public static EventTimeBounds withoutOutliers(long maxEventTime) {
        return new EventTimeBounds(maxEventTime, List.of());
    }

    public long getMaxEventTime() {
        return outlierTimes.isEmpty() ? maxInlierTime : outlierTimes.getLast();
    }

    /** Returns a copy in which the outliers at or before {@code limit} are inliers. */
    public EventTimeBounds acceptOutliersThrough(long limit) {
        long newMaxInlierTime =
                outlierTimes.stream().filter(time -> time <= limit).reduce(maxInlierTime, Math::max);
        return new EventTimeBounds(
                newMaxInlierTime,
                outlierTimes.stream().filter(time -> time > newMaxInlierTime).toList());
    }

    public EventTimeBounds merge(EventTimeBounds other) {
        long limit = Math.max(maxInlierTime, other.maxInlierTime);
        List<Long> times = Stream.concat(outlierTimes.stream(), other.outlierTimes.stream())
                .distinct()
                .sorted()
                .toList();
        int excessCount = times.size() - MAX_OUTLIER_COUNT;
        return new EventTimeBounds(limit, times)
                .acceptOutliersThrough(excessCount > 0 ? times.get(excessCount - 1) : limit);
    }
}
