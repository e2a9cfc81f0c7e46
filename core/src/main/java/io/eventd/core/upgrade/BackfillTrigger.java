package io.eventd.core.upgrade;

import io.eventd.core.journal.DefinitionHistory;
import java.util.OptionalLong;

/** What makes an epoch backfill metrics whose definitions are unchanged. */
sealed interface BackfillTrigger {
    record None() implements BackfillTrigger {}

    record Request(BackfillRequest request) implements BackfillTrigger {}

    record Reprocessing() implements BackfillTrigger {}

    /**
     * A rollback retracts every result that was published after its savepoint, including the older windows that a later
     * backfill replaced. The savepoint has no state for those.
     */
    record Rollback(DefinitionHistory committed, long savepointId) implements BackfillTrigger {
        /** Returns the time after which later backfills have replaced the windows of a metric. */
        OptionalLong findReplacedTime(String metricName) {
            return committed.epochs().stream()
                    .flatMap(epoch -> epoch.metricVersions().stream())
                    .filter(version -> version.metric().name().equals(metricName)
                            && version.backfill() != null
                            && version.backfill().id() > savepointId)
                    .mapToLong(version -> version.backfillScope().minWindowEnd() - 1)
                    .min();
        }
    }
}
