package io.eventd.engine.local;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.engine.outbox.CommittedOutput;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The committed output of a job that has no earlier run, and therefore no backfill. */
final class EmptyCommittedOutput implements CommittedOutput {
    @Override
    public @Nullable CommitMarker findLastMarker(int keyGroup) {
        return null;
    }

    @Override
    public @Nullable CheckpointProgress findLastProgress() {
        return null;
    }

    @Override
    public void forEachResult(long minTimestamp, ResultVisitor visitor) {}

    @Override
    public CompletableFuture<Void> awaitMarkers(Predicate<CommitMarker> condition) {
        throw new IllegalStateException("Only a backfill awaits commit markers.");
    }

    @Override
    public CompletableFuture<Void> scanResults(long minTimestamp, RecordVisitor visitor) {
        throw new IllegalStateException("Only a backfill scans the results.");
    }
}
