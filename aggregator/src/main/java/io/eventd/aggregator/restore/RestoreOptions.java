package io.eventd.aggregator.restore;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.upgrade.BackfillRequest;
import org.jspecify.annotations.Nullable;

/**
 * The command-line options that control how a job restores state. A pending upgrade stores them.
 *
 * @param reset whether a change may discard aggregated state
 * @param reprocess whether to recompute everything from the retained input
 * @param savepoint the location of the savepoint to roll back to
 * @param backfill the metrics to backfill even if they are unchanged. It is not stored, because a service must start
 *     even if that backfill has become impossible
 */
public record RestoreOptions(
        @JsonProperty("reset") boolean reset,
        @JsonProperty("reprocess") boolean reprocess,
        @JsonProperty("savepoint") @Nullable String savepoint,

        @JsonIgnore @Nullable BackfillRequest backfill) {
    public static final RestoreOptions NONE = new RestoreOptions(false, false, null, null);

    /** Returns true if the job may start from other state than that of the committed output. */
    public boolean discardsCommittedOutput() {
        return reprocess || savepoint != null;
    }
}
