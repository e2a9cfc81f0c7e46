package io.eventd.core.journal;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.CheckpointInterval;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Written in each sink transaction: all output of these key groups, up to and including this checkpoint, is committed,
 * except for {@code backlog}.
 *
 * @param id random, so that a marker of another run cannot be mistaken for this one
 * @param outboxReplayCount how often the outbox was written again after a restart. A marker inherits the counts of the
 *     earlier markers whose first key group it covers, so the pipeline's total survives rescaling
 * @param backlog the output that did not fit into the transaction, or null if all did
 * @param checkpointInterval that of the job, which the sink adds; null in a marker that eventd 0.1 wrote
 * @param pendingBackfillIds the backfills that have yet to withdraw results of these key groups
 */
public record CommitMarker(
        long id,
        long checkpointId,
        int firstKeyGroup,
        int lastKeyGroup,
        long outboxReplayCount,
        @Nullable Backlog backlog,
        @Nullable CheckpointInterval checkpointInterval,
        List<Long> pendingBackfillIds)
        implements JournalEntry {
    /** The number of key groups, which is the job's maximum parallelism. Stored state depends on it. */
    public static final int KEY_GROUP_COUNT = 120;

    /** The header of each result and dead letter: the id of the checkpoint that produced it, in decimal. */
    public static final String CHECKPOINT_HEADER = "checkpoint";

    /**
     * The output that remains in the outbox. The journal embeds it as JSON, so its names are explicit.
     *
     * @param firstCheckpointId the checkpoint that produced the oldest of it
     * @param queuePositions for each of the marker's key groups, the position of its first remaining batch
     */
    public record Backlog(
            @JsonProperty("checkpoint") long firstCheckpointId,
            @JsonProperty("positions") List<Long> queuePositions) {}

    public CommitMarker(long id, long checkpointId, int firstKeyGroup, int lastKeyGroup) {
        this(id, checkpointId, firstKeyGroup, lastKeyGroup, 0, null);
    }

    public CommitMarker(
            long id,
            long checkpointId,
            int firstKeyGroup,
            int lastKeyGroup,
            long outboxReplayCount,
            @Nullable Backlog backlog) {
        this(id, checkpointId, firstKeyGroup, lastKeyGroup, outboxReplayCount, backlog, null, List.of());
    }

    /** Returns the last checkpoint whose output, and all earlier output, is committed for these key groups. */
    public long getLastCompleteCheckpointId() {
        return backlog == null ? checkpointId : backlog.firstCheckpointId() - 1;
    }

    public CommitMarker withCheckpointInterval(CheckpointInterval interval) {
        return new CommitMarker(
                id,
                checkpointId,
                firstKeyGroup,
                lastKeyGroup,
                outboxReplayCount,
                backlog,
                interval,
                pendingBackfillIds);
    }

    /** Sums the outbox replay counts of these key groups, given the last marker of each. */
    public static long sumOutboxReplayCounts(IntStream keyGroups, IntFunction<@Nullable CommitMarker> lastMarker) {
        return keyGroups
                .mapToLong(keyGroup -> {
                    CommitMarker marker = lastMarker.apply(keyGroup);
                    return marker != null && marker.firstKeyGroup == keyGroup ? marker.outboxReplayCount : 0;
                })
                .sum();
    }

    @Override
    public String key() {
        return "commit:" + firstKeyGroup + "-" + lastKeyGroup;
    }
}
