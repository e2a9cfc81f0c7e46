package io.eventd.engine.watermark;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;
import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.journal.OffsetRange;
import java.util.List;
import java.util.stream.Stream;

/**
 * How far one backfill has read some partitions of one source, at a checkpoint barrier.
 *
 * @param read true if it has read them, and live input has reached the end offsets that they had when the job started
 * @param failed true if Kafka has deleted records that it had not read
 * @param streamTime the minimum stream time of the partitions that it is still reading
 * @param minLiveStreamTime the backfill is unread until the source's stream time reaches this time, or the source is idle
 */
public record BackfillSourceProgress(
        long backfillId,
        int sourceIndex,
        boolean read,
        boolean failed,
        long streamTime,
        long minLiveStreamTime,
        List<OffsetRange> unreadRanges) {

    /** Returns the progress of partitions in which the backfill has no range. If {@code read}, it is the identity of {@link #merge}. */
    public static BackfillSourceProgress withoutRanges(long backfillId, int sourceIndex, boolean read) {
        return new BackfillSourceProgress(backfillId, sourceIndex, read, false, MAX_TIME, MIN_TIME, List.of());
    }

    public BackfillSourceProgress merge(BackfillSourceProgress other) {
        return new BackfillSourceProgress(
                backfillId,
                sourceIndex,
                read && other.read,
                failed || other.failed,
                Math.min(streamTime, other.streamTime),
                Math.max(minLiveStreamTime, other.minLiveStreamTime),
                Stream.concat(unreadRanges.stream(), other.unreadRanges.stream())
                        .toList());
    }

    BackfillSourceProgress withoutUnreadRanges() {
        return new BackfillSourceProgress(
                backfillId, sourceIndex, read, failed, streamTime, minLiveStreamTime, List.of());
    }
}
