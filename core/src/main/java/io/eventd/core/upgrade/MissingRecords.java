package io.eventd.core.upgrade;

import java.util.ArrayList;
import java.util.List;

/**
 * The topics that lack records which no cutover time can exclude, so that any result of a backfilled metric may differ.
 *
 * @param truncatedTopics see {@link RetainedInput#listTruncatedTopics}
 * @param compactedTopics see {@link RetainedInput#listCompactedTopics}
 */
record MissingRecords(List<String> truncatedTopics, List<String> compactedTopics) {
    boolean isEmpty() {
        return truncatedTopics.isEmpty() && compactedTopics.isEmpty();
    }

    /** Returns a noun phrase for the upgrade plan. */
    String describeRecords() {
        List<String> phrases = new ArrayList<>();
        if (!truncatedTopics.isEmpty()) {
            phrases.add("the records that Kafka has deleted from " + String.join(", ", truncatedTopics));
        }
        if (!compactedTopics.isEmpty()) {
            phrases.add("any records that compaction has removed from " + String.join(", ", compactedTopics));
        }
        return String.join(" and ", phrases);
    }
}
