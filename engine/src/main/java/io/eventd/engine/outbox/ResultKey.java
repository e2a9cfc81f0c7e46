package io.eventd.engine.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.result.MetricRecord;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import java.util.Objects;

/** The Kafka key of a result, which is {@code metric:window:group}. */
final class ResultKey {
    private ResultKey() {}

    static byte[] encodeKey(MetricRecord result) {
        String window = Objects.toString(result.windowStart(), result.isTrailing() ? "current" : "total");
        return (result.metric() + ":" + window + ":" + result.dimensionValue()).getBytes(UTF_8);
    }

    static String readMetricName(byte[] key) {
        return new String(key, 0, findColon(key, 0), UTF_8);
    }

    static ByteReader viewGroup(byte[] key) {
        int groupOffset = findColon(key, findColon(key, 0) + 1) + 1;
        return new ByteReader().wrap(key, groupOffset, key.length - groupOffset);
    }

    /** Returns the key group of the outbox that all versions of the result pass through. */
    static int computeKeyGroup(byte[] key) {
        ByteReader group = viewGroup(key);
        return KeyGroupAssignment.assignKeyGroup(ByteHash.of(key, group.position(), group.remaining()));
    }

    private static int findColon(byte[] key, int fromIndex) {
        int index = fromIndex;
        while (key[index] != ':') {
            index++;
        }
        return index;
    }
}
