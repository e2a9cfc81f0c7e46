package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.journal.StreamTimeAdjustment;

record StoredStreamTimeAdjustment(
        @JsonProperty("cause") Cause cause,
        @JsonProperty("topic") String topic,
        @JsonProperty("partition") int partition,
        @JsonProperty("fromOffset") long firstOffset,
        @JsonProperty("throughOffset") long lastOffset,
        @JsonProperty("time") long time)
        implements StoredJournalEntry {
    static StoredStreamTimeAdjustment from(StreamTimeAdjustment adjustment) {
        return new StoredStreamTimeAdjustment(
                Cause.from(adjustment.cause()),
                adjustment.topic(),
                adjustment.partition(),
                adjustment.firstOffset(),
                adjustment.lastOffset(),
                adjustment.time());
    }

    @Override
    public StreamTimeAdjustment toDomain() {
        return new StreamTimeAdjustment(cause.toDomain(), topic, partition, firstOffset, lastOffset, time);
    }

    enum Cause {
        @JsonProperty("RAISED")
        ADVANCED,
        @JsonProperty("CAPPED")
        CLAMPED;

        static Cause from(StreamTimeAdjustment.Cause cause) {
            return switch (cause) {
                case ADVANCED -> ADVANCED;
                case CLAMPED -> CLAMPED;
            };
        }

        StreamTimeAdjustment.Cause toDomain() {
            return switch (this) {
                case ADVANCED -> StreamTimeAdjustment.Cause.ADVANCED;
                case CLAMPED -> StreamTimeAdjustment.Cause.CLAMPED;
            };
        }
    }
}
