package io.eventd.core.journal;

/**
 * A change to a partition's stream time that the input records do not determine, recorded so that the audit can replay
 * it. It applies from {@code firstOffset} to {@code lastOffset}, both inclusive.
 *
 * <p>It is written as part of a {@link StreamTimeAdjustmentBatch}. Only eventd 0.1 wrote it as an entry of its own.
 */
public record StreamTimeAdjustment(
        Cause cause, String topic, int partition, long firstOffset, long lastOffset, long time)
        implements JournalEntry {

    public enum Cause {
        /** The partition was new or idle, and its stream time was advanced to {@code time} before these records. */
        ADVANCED,
        /** The wall clock was {@code time} while these records were read, and it limited the stream time. */
        CLAMPED
    }

    @Override
    public String key() {
        String storedCause = switch (cause) {
            case ADVANCED -> "RAISED";
            case CLAMPED -> "CAPPED";
        };
        return "clock:" + storedCause + ":" + topic + ":" + partition + ":" + firstOffset + ":" + time;
    }

    @Override
    public int journalPartition() {
        return ADJUSTMENTS_PARTITION;
    }
}
