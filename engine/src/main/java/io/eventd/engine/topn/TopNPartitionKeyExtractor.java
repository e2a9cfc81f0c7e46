package io.eventd.engine.topn;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Metric;
import java.util.List;

/**
 * Extracts the {@code per} values, the equivalent of SQL's PARTITION BY, from a group key. Colons within values are
 * escaped, so each colon is a separator.
 */
final class TopNPartitionKeyExtractor {
    private final int[] perIndexes;
    private final int[] valueOffsets;
    private final ByteWriter partitionKey = new ByteWriter();

    TopNPartitionKeyExtractor(List<String> by, List<String> per) {
        this.perIndexes = per.stream().mapToInt(by::indexOf).toArray();
        valueOffsets = new int[by.size() + 1];
        partitionKey.write(Metric.GLOBAL.getBytes(UTF_8));
    }

    /** Returns the {@code dimensionValue} of the group's top-N result, valid until the next call. */
    ByteWriter extractPartitionKey(ByteReader groupKey) {
        if (perIndexes.length == 0) {
            return partitionKey;
        }
        byte[] bytes = groupKey.array();
        int end = groupKey.position() + groupKey.remaining();
        int count = 0;
        valueOffsets[count++] = groupKey.position();
        for (int position = groupKey.position(); position < end; position++) {
            if (bytes[position] == ':') {
                valueOffsets[count++] = position + 1;
            }
        }
        valueOffsets[count] = end + 1;
        partitionKey.clear();
        for (int index = 0; index < perIndexes.length; index++) {
            if (index > 0) {
                partitionKey.write(':');
            }
            partitionKey.write(
                    bytes,
                    valueOffsets[perIndexes[index]],
                    valueOffsets[perIndexes[index] + 1] - 1 - valueOffsets[perIndexes[index]]);
        }
        return partitionKey;
    }
}
