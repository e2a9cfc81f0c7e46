package io.eventd.chaos.invariant;

import java.util.OptionalLong;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/**
 * Measures the time until Redis first receives a result that the aggregator wrote after {@code startMillis}. A result
 * that was already in flight does not indicate a recovery.
 */
public final class RecoveryTimer {
    private final long startMillis;
    private final Predicate<TopicPartition> partitions;
    private volatile OptionalLong seenAt = OptionalLong.empty();

    RecoveryTimer(long startMillis, Predicate<TopicPartition> partitions) {
        this.startMillis = startMillis;
        this.partitions = partitions;
    }

    public long getStartMillis() {
        return startMillis;
    }

    /** Returns empty until such a result has been written. */
    public OptionalLong getDelayMillis() {
        return seenAt.stream().map(at -> at - startMillis).findAny();
    }

    void recordWrite(CommittedVersions.Version version, long atMillis) {
        if (seenAt.isEmpty() && version.writtenAt() > startMillis && partitions.test(version.partition())) {
            seenAt = OptionalLong.of(atMillis);
        }
    }
}
