package io.eventd.core.journal;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/** The records of one partition from {@code startOffset} (inclusive) to {@code endOffset} (exclusive). */
public record OffsetRange(
        @JsonProperty("topic") String topic,
        @JsonProperty("partition") int partition,
        @JsonProperty("startOffset") long startOffset,
        @JsonProperty("endOffset") long endOffset)
        implements Serializable {

    public boolean containsRecord(String recordTopic, int recordPartition, long offset) {
        return topic.equals(recordTopic) && partition == recordPartition && startOffset <= offset && offset < endOffset;
    }

    /** Returns the records that both ranges contain, or empty if there are none. */
    public Optional<OffsetRange> intersectWith(OffsetRange other) {
        long start = Math.max(startOffset, other.startOffset);
        long end = Math.min(endOffset, other.endOffset);
        return topic.equals(other.topic) && partition == other.partition && start < end
                ? Optional.of(new OffsetRange(topic, partition, start, end))
                : Optional.empty();
    }

    /** Returns an upper bound on the number of records, because transactions and compaction leave unused offsets. */
    public static long countOffsets(List<OffsetRange> ranges) {
        return ranges.stream()
                .mapToLong(range -> range.endOffset - range.startOffset)
                .sum();
    }
}
