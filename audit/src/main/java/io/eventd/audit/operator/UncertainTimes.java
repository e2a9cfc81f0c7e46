package io.eventd.audit.operator;

import io.eventd.audit.report.UnverifiableReason;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The event times at which the rows of a stream are not determined by the retained input. The reference operators still
 * emit their best estimate, so a result at such a time is verified if it matches, and unverifiable otherwise.
 */
public final class UncertainTimes {
    /** Beyond this number, the earliest ranges are merged. */
    private static final int MAX_RANGES = 100_000;

    /** Disjoint ranges, by their first time. */
    private final NavigableMap<Long, Range> ranges = new TreeMap<>();

    private record Range(long minTime, long maxTime, UnverifiableReason reason) {}

    public void addTime(long time, UnverifiableReason reason) {
        addRange(time, time, reason);
    }

    /** Both bounds are inclusive. Ranges that overlap are merged, and keep one of their reasons. */
    public void addRange(long minTime, long maxTime, UnverifiableReason reason) {
        Range merged = new Range(minTime, maxTime, reason);
        for (Range other = findRange(minTime, maxTime); other != null; other = findRange(minTime, maxTime)) {
            ranges.remove(other.minTime());
            merged = mergeRanges(other, merged);
        }
        ranges.put(merged.minTime(), merged);
        if (ranges.size() > MAX_RANGES) {
            Range earliest = mergeRanges(
                    ranges.pollFirstEntry().getValue(), ranges.pollFirstEntry().getValue());
            ranges.put(earliest.minTime(), earliest);
        }
    }

    public void addAll(UncertainTimes other) {
        other.ranges.values().forEach(range -> addRange(range.minTime(), range.maxTime(), range.reason()));
    }

    /** Returns empty if every time from {@code minTime} through {@code maxTime} is certain. */
    public Optional<UnverifiableReason> findReason(long minTime, long maxTime) {
        return Optional.ofNullable(findRange(minTime, maxTime)).map(Range::reason);
    }

    private @Nullable Range findRange(long minTime, long maxTime) {
        Map.Entry<Long, Range> last = ranges.floorEntry(maxTime);
        return last != null && last.getValue().maxTime() >= minTime ? last.getValue() : null;
    }

    private static Range mergeRanges(Range first, Range second) {
        return new Range(
                Math.min(first.minTime(), second.minTime()),
                Math.max(first.maxTime(), second.maxTime()),
                first.reason());
    }
}
