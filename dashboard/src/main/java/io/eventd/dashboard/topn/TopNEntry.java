package io.eventd.dashboard.topn;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.topn.RankOrder;
import io.eventd.core.value.Value;
import io.eventd.redis.store.ResultNamespace;
import java.util.Arrays;
import java.util.Objects;

/** A group of a namespace, and its sort key. Equal keys are ordered by the group's bytes, and then by the window. */
@SuppressWarnings("ArrayRecordComponent") // Entries are only compared by compareTo.
public record TopNEntry(ResultNamespace namespace, byte[] groupBytes, byte[] key, RankOrder order)
        implements Comparable<TopNEntry> {
    static TopNEntry of(ResultNamespace namespace, byte[] groupBytes, Value key, RankOrder order) {
        return new TopNEntry(namespace, groupBytes, SortKeys.encodeKey(key), order);
    }

    public String decodeGroup() {
        return new String(groupBytes, UTF_8);
    }

    @Override
    public int compareTo(TopNEntry other) {
        int comparison = SortKeys.compareKeys(order, key, other.key);
        if (comparison == 0) {
            comparison = Arrays.compareUnsigned(groupBytes, other.groupBytes);
        }
        return comparison != 0 ? comparison : Long.compare(getWindowStart(), other.getWindowStart());
    }

    private long getWindowStart() {
        return Objects.requireNonNullElse(namespace.windowStart(), 0L);
    }
}
