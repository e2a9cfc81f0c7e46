package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.journal.StreamTimeAdjustment;
import io.eventd.core.journal.StreamTimeAdjustment.Cause;
import io.eventd.core.journal.StreamTimeAdjustmentBatch;
import java.util.List;

/**
 * Stored as a journal entry, and inside a split.
 *
 * @param rows {@code [time, offset]} for an advance, and {@code [time, firstOffset, lastOffset]} for a clamp
 */
public record StoredStreamTimeAdjustmentBatch(
        @JsonProperty("topic") String topic,
        @JsonProperty("partition") int partition,
        @JsonProperty("sequence") long sequence,
        @JsonProperty("rows") List<List<Long>> rows)
        implements StoredJournalEntry {
    public static StoredStreamTimeAdjustmentBatch from(StreamTimeAdjustmentBatch batch) {
        return new StoredStreamTimeAdjustmentBatch(
                batch.topic(),
                batch.partition(),
                batch.sequence(),
                batch.adjustments().stream()
                        .map(StoredStreamTimeAdjustmentBatch::toRow)
                        .toList());
    }

    private static List<Long> toRow(StreamTimeAdjustment adjustment) {
        return switch (adjustment.cause()) {
            case ADVANCED -> List.of(adjustment.time(), adjustment.firstOffset());
            case CLAMPED -> List.of(adjustment.time(), adjustment.firstOffset(), adjustment.lastOffset());
        };
    }

    @Override
    public StreamTimeAdjustmentBatch toDomain() {
        return new StreamTimeAdjustmentBatch(
                topic,
                partition,
                sequence,
                rows.stream().map(this::toAdjustment).toList());
    }

    private StreamTimeAdjustment toAdjustment(List<Long> row) {
        Cause cause = row.size() == 2 ? Cause.ADVANCED : Cause.CLAMPED;
        return new StreamTimeAdjustment(cause, topic, partition, row.get(1), row.getLast(), row.getFirst());
    }
}
