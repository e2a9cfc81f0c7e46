package io.eventd.kafka;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Makes a consumer throw {@link LogTruncationException} if a broker has lost records that were already consumed, even
 * if new records have reused their offsets. A position is an offset with a leader epoch, and the broker knows the offset
 * at which each epoch ended (KIP-320). A restart starts a new epoch, also on a single broker.
 *
 * <p>The consumer validates its position after a seek with an epoch and after a leader change. That misses records that
 * it had buffered at the leader change, so this class validates again before the first records of each new epoch.
 */
public final class TruncationDetector {
    private static final int NO_EPOCH = -1;

    private final Consumer<?, ?> consumer;
    private final Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();

    /** For each partition, the greatest epoch that is known to have begun before the position was validated. */
    private final Map<TopicPartition, Integer> validatedEpochs = new HashMap<>();

    public TruncationDetector(Consumer<?, ?> consumer) {
        this.consumer = consumer;
    }

    /** Returns the position at {@code offset}, which has no leader epoch if {@code leaderEpoch} is null. */
    public static OffsetAndMetadata createPosition(long offset, @Nullable Integer leaderEpoch) {
        return new OffsetAndMetadata(offset, Optional.ofNullable(leaderEpoch), "");
    }

    /**
     * Chooses the leader epoch for an offset that has none, or returns null if the broker reports none. The current
     * epoch detects any later truncation. An offset after {@code logEnd} gets the first epoch, with which validation
     * fails even after the log has grown past it.
     */
    public static @Nullable Integer chooseLeaderEpoch(long offset, OffsetAndMetadata logEnd) {
        return logEnd.leaderEpoch()
                .map(current -> offset > logEnd.offset() ? 0 : current)
                .orElse(null);
    }

    /** Returns false if the position is before the start of the log, which means that retention deleted it. */
    public boolean isTruncation(OffsetOutOfRangeException outOfRange) {
        Map<TopicPartition, Long> offsets = outOfRange.offsetOutOfRangePartitions();
        return outOfRange instanceof LogTruncationException
                || consumer.beginningOffsets(offsets.keySet()).entrySet().stream()
                        .anyMatch(start -> offsets.getOrDefault(start.getKey(), -1L) >= start.getValue());
    }

    /** The next poll validates {@code position}, unless it has no leader epoch. */
    public void seek(TopicPartition partition, OffsetAndMetadata position) {
        consumer.seek(partition, position);
        positions.put(partition, position);
        validatedEpochs.put(partition, position.leaderEpoch().orElse(NO_EPOCH));
    }

    /**
     * Must receive the result of every poll. Returns it without the partitions that have reached a new epoch, whose
     * records a later poll returns again after the validation.
     */
    public <K, V> ConsumerRecords<K, V> filterValidated(ConsumerRecords<K, V> polled) {
        Set<TopicPartition> rewoundPartitions = new HashSet<>();
        polled.nextOffsets().forEach((partition, next) -> {
            OffsetAndMetadata position = positions.get(partition);
            int epoch = next.leaderEpoch().orElse(NO_EPOCH);
            if (position != null && epoch > validatedEpochs.getOrDefault(partition, NO_EPOCH)) {
                consumer.seek(partition, position);
                validatedEpochs.put(partition, epoch);
                rewoundPartitions.add(partition);
            } else {
                positions.put(partition, next);
            }
        });
        return rewoundPartitions.isEmpty() ? polled : removePartitions(polled, rewoundPartitions);
    }

    private static <K, V> ConsumerRecords<K, V> removePartitions(
            ConsumerRecords<K, V> polled, Set<TopicPartition> partitions) {
        Map<TopicPartition, List<ConsumerRecord<K, V>>> records = new HashMap<>();
        polled.partitions().forEach(partition -> records.put(partition, polled.records(partition)));
        Map<TopicPartition, OffsetAndMetadata> nextOffsets = new HashMap<>(polled.nextOffsets());
        records.keySet().removeAll(partitions);
        nextOffsets.keySet().removeAll(partitions);
        return new ConsumerRecords<>(records, nextOffsets);
    }
}
