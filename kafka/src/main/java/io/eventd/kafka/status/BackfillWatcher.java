package io.eventd.kafka.status;

import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import io.eventd.core.RetriableException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.JournalState;
import io.eventd.kafka.KafkaClientFactory;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Follows backfills in the journal. It holds no lock, so the job may be restarted or upgraded in the meantime.
 *
 * @param timeout how long the job may commit no checkpoint
 * @param listener receives the status of each unfinished backfill at each checkpoint
 */
public record BackfillWatcher(Pipeline pipeline, Duration timeout, Consumer<BackfillStatus> listener) {
    /**
     * Returns when none of the metrics that {@code metricFilter} accepts is being backfilled.
     *
     * @param minCheckpointId a checkpoint of the epoch that started the backfills, or of a later one
     */
    public void awaitCompletion(Predicate<String> metricFilter, long minCheckpointId) {
        try (JournalReader journal = JournalReader.open(KafkaClientFactory.of(pipeline), pipeline)) {
            long nextCheckpointId = minCheckpointId;
            while (true) {
                JournalState state = awaitCheckpoint(journal, nextCheckpointId);
                CheckpointProgress progress = Objects.requireNonNull(state.getCommittedProgress());
                DefinitionEpoch epoch =
                        Objects.requireNonNull(state.getDefinitions()).currentEpoch();
                List<BackfillStatus> backfills = BackfillStatus.listUnfinished(epoch, progress).stream()
                        .filter(backfill -> backfill.metrics().stream().anyMatch(metricFilter))
                        .toList();
                if (backfills.isEmpty()) {
                    return;
                }
                backfills.forEach(this::reportStatus);
                nextCheckpointId = progress.checkpointId() + 1;
            }
        }
    }

    private void reportStatus(BackfillStatus backfill) {
        if (backfill.phase() == BackfillProgress.Phase.FAILED) {
            throw new FatalException("The backfill of " + backfill.describe() + ".");
        }
        listener.accept(backfill);
    }

    private JournalState awaitCheckpoint(JournalReader journal, long minCheckpointId) {
        return Polling.waitFor(timeout, () -> pollCheckpoint(journal, minCheckpointId))
                .orElseThrow(() -> new RetriableException("The job has committed no checkpoint for "
                        + timeout.toSeconds() + " s, or Kafka is unreachable. The backfill resumes with the job,"
                        + " and running this command again waits for it."));
    }

    private static Optional<JournalState> pollCheckpoint(JournalReader journal, long minCheckpointId) {
        try {
            JournalState state = journal.poll();
            CheckpointProgress progress = state.getCommittedProgress();
            return progress != null && progress.checkpointId() >= minCheckpointId
                    ? Optional.of(state)
                    : Optional.empty();
        } catch (RetriableException outage) {
            // The timeout reports an outage that lasts.
            return Optional.empty();
        }
    }
}
