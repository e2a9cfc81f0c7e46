package io.eventd.core.journal;

import java.util.List;

/**
 * Consecutive stream time adjustments of one input partition. A batch is written again under the same key until it is
 * full, and the keys form a ring buffer, so compaction retains a bounded number of adjustments for each partition.
 *
 * @param sequence the number of earlier batches of the partition
 */
public record StreamTimeAdjustmentBatch(
        String topic, int partition, long sequence, List<StreamTimeAdjustment> adjustments) implements JournalEntry {
    public static final int MAX_SIZE = 128;

    /** At one adjustment a second, the keys hold a little more than Kafka's default retention of seven days. */
    public static final int KEY_COUNT = 5000;

    @Override
    public String key() {
        return "adjustments:" + topic + ":" + partition + ":" + sequence % KEY_COUNT;
    }

    @Override
    public int journalPartition() {
        return ADJUSTMENTS_PARTITION;
    }
}
