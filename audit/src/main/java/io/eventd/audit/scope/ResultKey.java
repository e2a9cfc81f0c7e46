package io.eventd.audit.scope;

import io.eventd.audit.sort.OrderedEncoding;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.result.MetricRecord;
import java.time.Instant;
import java.util.Arrays;
import java.util.Objects;

/**
 * Identifies a result across its versions. The natural order equals the byte order of the serialized keys.
 *
 * @param ownerIndex see {@link MetricVersionIndex}
 * @param windowStart {@link #TOTAL} for a running total, and {@link #CURRENT} for a trailing window
 */
public record ResultKey(int ownerIndex, String group, long windowStart) implements Comparable<ResultKey> {
    public static final long TOTAL = Long.MIN_VALUE;
    public static final long CURRENT = Long.MIN_VALUE + 1;

    public static long getWindowStart(MetricRecord result) {
        return Objects.requireNonNullElse(result.windowStart(), result.windowEnd() == null ? TOTAL : CURRENT);
    }

    /** Returns false for {@link #TOTAL} and {@link #CURRENT}. */
    public static boolean isTime(long windowStart) {
        return windowStart != TOTAL && windowStart != CURRENT;
    }

    public static ResultKey read(ByteReader row) {
        return new ResultKey((int) OrderedEncoding.readLong(row), row.readString(), OrderedEncoding.readLong(row));
    }

    public ByteWriter write(ByteWriter row) {
        OrderedEncoding.writeLong(row, ownerIndex);
        row.writeString(group);
        OrderedEncoding.writeLong(row, windowStart);
        return row;
    }

    public boolean hasSameGroup(ResultKey other) {
        return ownerIndex == other.ownerIndex && group.equals(other.group);
    }

    public String describe(MetricVersionIndex histories) {
        return histories.getMetricName(ownerIndex)
                + (isTime(windowStart)
                        ? ", window " + windowStart + " (" + Instant.ofEpochMilli(windowStart) + ")"
                        : windowStart == TOTAL ? ", total" : ", current")
                + ", group " + group;
    }

    @Override
    public int compareTo(ResultKey other) {
        if (hasSameGroup(other)) {
            return Long.compare(windowStart, other.windowStart);
        }
        return Arrays.compareUnsigned(
                write(new ByteWriter()).toByteArray(),
                other.write(new ByteWriter()).toByteArray());
    }
}
