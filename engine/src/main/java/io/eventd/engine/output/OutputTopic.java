package io.eventd.engine.output;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.JournalEntry;
import org.jspecify.annotations.Nullable;

/** The destination of an output record. */
public enum OutputTopic {
    METRICS,
    TOTALS,
    DEAD_LETTERS,
    JOURNAL,
    JOURNAL_ADJUSTMENTS;

    public boolean containsResults() {
        return this == METRICS || this == TOTALS;
    }

    public String getTopicName(Pipeline pipeline) {
        return switch (this) {
            case METRICS -> pipeline.metricsTopic();
            case TOTALS -> pipeline.totalsTopic();
            case DEAD_LETTERS -> pipeline.deadLettersTopic();
            case JOURNAL, JOURNAL_ADJUSTMENTS -> pipeline.journalTopic();
        };
    }

    /** Returns null if the producer partitions by key. */
    public @Nullable Integer getPartition() {
        return switch (this) {
            case METRICS, TOTALS, DEAD_LETTERS -> null;
            case JOURNAL -> JournalEntry.STATE_PARTITION;
            case JOURNAL_ADJUSTMENTS -> JournalEntry.ADJUSTMENTS_PARTITION;
        };
    }
}
