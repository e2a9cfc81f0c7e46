package io.eventd.engine.topn;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.topn.RankOrder;
import io.eventd.core.value.Value;
import java.util.Arrays;

/** A ranked group. Entries are ordered by sort value, then by group key. */
final class TopNEntry implements Comparable<TopNEntry> {
    final byte[] groupKey;
    final Value sortValue;

    /** The group's element of the {@code top} array in the payload. */
    final String json;

    /** Not serialized, because it is part of the metric's definition. */
    private final RankOrder order;

    TopNEntry(byte[] groupKey, Value sortValue, String json, RankOrder order) {
        this.groupKey = groupKey;
        this.sortValue = sortValue;
        this.json = json;
        this.order = order;
    }

    static TopNEntry read(ByteReader in, RankOrder order) {
        return new TopNEntry(in.readBlock(), new Value().read(in), in.readString(), order);
    }

    void write(ByteWriter out) {
        out.writeBlock(groupKey);
        sortValue.write(out);
        out.writeString(json);
    }

    boolean ranksBefore(ByteReader otherKey, Value otherSortValue) {
        return compareTo(otherKey, otherSortValue) < 0;
    }

    @Override
    public int compareTo(TopNEntry other) {
        return compareTo(ByteReader.of(other.groupKey), other.sortValue);
    }

    private int compareTo(ByteReader otherKey, Value otherSortValue) {
        int bySortValue = order.compare(sortValue, otherSortValue);
        int offset = otherKey.position();
        return bySortValue != 0
                ? bySortValue
                : Arrays.compareUnsigned(
                        groupKey, 0, groupKey.length, otherKey.array(), offset, offset + otherKey.remaining());
    }
}
