package io.eventd.dashboard.monitor;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.kafka.status.KafkaStatus;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides whether the aggregator of this process is healthy. Thread-safe. */
final class AggregatorHealth {
    private static final Logger LOG = LoggerFactory.getLogger(AggregatorHealth.class);
    private static final Duration MIN_OVERDUE_CHECKPOINT_AGE = Duration.ofMinutes(1);

    private record JobFailure(long timestampMillis, String cause) {}

    private final long startedAtMillis;
    private volatile @Nullable JobFailure lastFailure;

    AggregatorHealth(long startedAtMillis) {
        this.startedAtMillis = startedAtMillis;
    }

    void recordJobFailure(long timestampMillis, String cause) {
        JobFailure previous = lastFailure;
        if (previous == null || !previous.cause().equals(cause)) {
            LOG.warn("The aggregator is unhealthy until it commits a checkpoint after this failure: {}", cause);
        }
        lastFailure = new JobFailure(timestampMillis, cause);
    }

    /** Returns the reason why the aggregator is unhealthy at {@code nowMillis}, or empty if it is healthy. It quotes no error, which could name an address. */
    Optional<String> findHealthFailure(KafkaStatus status, long nowMillis) {
        if (!status.missingInputTopics().isEmpty()) {
            return Optional.of("The input topic " + status.missingInputTopics().getFirst() + " does not exist.");
        }
        CheckpointProgress progress = status.committedProgress();
        long committedAtMillis = progress == null ? 0 : progress.writtenAtMillis();
        JobFailure failure = lastFailure;
        if (failure != null && failure.timestampMillis() > committedAtMillis) {
            return Optional.of(
                    "No checkpoint has been committed since the job or a checkpoint failed. The log gives the cause.");
        }
        long ageMillis = nowMillis - Math.max(committedAtMillis, startedAtMillis);
        if (ageMillis > status.checkpointInterval().computeMaxAgeMillis(MIN_OVERDUE_CHECKPOINT_AGE)) {
            return Optional.of("No checkpoint has been committed for " + ageMillis / 1000 + " s.");
        }
        if (progress == null || committedAtMillis < startedAtMillis) {
            return Optional.of(Monitor.STARTING);
        }
        return progress.describeWaits().stream()
                .findFirst()
                .map(_ -> "Input is paused. `eventd status` gives the cause.");
    }
}
