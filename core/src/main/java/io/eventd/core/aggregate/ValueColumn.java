package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;

/** A value per group, initially null. A compact number takes nine bytes in primitive arrays. */
final class ValueColumn {
    private static final byte NULL = 0;
    private static final byte WIDE = 1;
    private static final byte OTHER = 2;
    private static final byte INSTANT = 3;
    private static final byte LOCAL = 4;

    /** A compact number's tag is this plus its scale. */
    private static final byte COMPACT = 5;

    private static final int ESTIMATED_WIDE_BYTES = 128;

    private final BytesColumn serializedValues = new BytesColumn();
    private final ByteWriter writer = new ByteWriter();
    private final ByteReader reader = new ByteReader();
    private final Value current = new Value();
    private byte[] tags = {};
    private long[] unscaled = {};
    private BigDecimal[] wide = {};
    private long wideCount;

    void ensureCapacity(int capacity) {
        tags = Arrays.copyOf(tags, capacity);
        unscaled = Arrays.copyOf(unscaled, capacity);
    }

    Value get(int group, Value out) {
        return switch (tags[group]) {
            case NULL -> out.setNull();
            case WIDE -> out.setNumber(wide[group]);
            case OTHER -> out.read(serializedValues.view(group, reader));
            case INSTANT -> out.setTimestamp(unscaled[group], Value.TimestampKind.INSTANT);
            case LOCAL -> out.setTimestamp(unscaled[group], Value.TimestampKind.LOCAL);
            default -> out.setCompact(unscaled[group], tags[group] - COMPACT);
        };
    }

    /** Adds a number to the group's. As in SQL, the sum of no numbers is null. */
    void add(int group, Value number) {
        if (number.isNull()) {
            return;
        }
        if (number.isCompact() && tags[group] == COMPACT + number.scale()) {
            long sum = Numbers.addUnscaled(unscaled[group], number.unscaled());
            if (sum != Numbers.OVERFLOW) {
                unscaled[group] = sum;
                return;
            }
        }
        set(group, tags[group] == NULL ? number : Numbers.add(get(group, current), number, current));
    }

    /** Replaces the group's value if the candidate is a new minimum or maximum. It keeps its timestamp kind. */
    void updateExtremum(int group, Value candidate, ExtremumKind kind, Comparator<Value> order) {
        if (!candidate.isNull()
                && (tags[group] == NULL || kind.shouldReplace(compare(candidate, get(group, current), order)))) {
            set(group, candidate);
            if (candidate.timestampKind() != Value.TimestampKind.NONE) {
                tags[group] = candidate.timestampKind() == Value.TimestampKind.INSTANT ? INSTANT : LOCAL;
            }
        }
    }

    /** Breaks a tie by the timestamp kind, so that the extremum does not depend on the order of arrival. */
    private static int compare(Value a, Value b, Comparator<Value> order) {
        int comparison = order.compare(a, b);
        return comparison != 0 ? comparison : a.timestampKind().compareTo(b.timestampKind());
    }

    void write(int group, ByteWriter out) {
        normalize(get(group, current)).writeTyped(out);
    }

    void clear(int groupCount) {
        Arrays.fill(tags, 0, groupCount, NULL);
        serializedValues.clear(groupCount);
        if (wideCount > 0) {
            wide = new BigDecimal[0];
            wideCount = 0;
        }
    }

    long estimateExtraBytes() {
        return serializedValues.estimateExtraBytes() + wideCount * ESTIMATED_WIDE_BYTES;
    }

    /** Gives equal numbers one representation, so that stored bytes do not depend on whether 7 or 7.0 came first. */
    static Value normalize(Value value) {
        if (value.kind() != Value.Kind.NUMBER || value.timestampKind() != Value.TimestampKind.NONE) {
            return value;
        }
        if (!value.isCompact()) {
            BigDecimal stripped = value.number().stripTrailingZeros();
            BigDecimal plain = stripped.setScale(Math.max(0, stripped.scale()));
            return plain.scale() <= Value.MAX_COMPACT_SCALE
                            && plain.unscaledValue().bitLength() < Long.SIZE
                    ? value.setCompact(plain.unscaledValue().longValue(), plain.scale())
                    : value.setNumber(stripped);
        }
        long digits = value.unscaled();
        int scale = value.scale();
        for (; scale > 0 && digits % 10 == 0; scale--) {
            digits /= 10;
        }
        return value.setCompact(digits, scale);
    }

    private void set(int group, Value value) {
        if (value.kind() != Value.Kind.NUMBER) {
            value.write(writer.clear());
            serializedValues.set(group, writer);
            tags[group] = OTHER;
        } else if (value.isCompact()) {
            unscaled[group] = value.unscaled();
            tags[group] = (byte) (COMPACT + value.scale());
        } else {
            if (group >= wide.length) {
                wide = Arrays.copyOf(wide, tags.length);
            }
            wideCount += wide[group] == null ? 1 : 0;
            wide[group] = value.number();
            tags[group] = WIDE;
        }
    }
}
