package io.eventd.core.journal;

/**
 * A copy of the result behind a quiet metric's {@code latest} key, which outlives the retention of the results topic.
 * The projector writes it, outside any transaction.
 *
 * @param windowGeneration that of the record's headers, which its JSON lacks
 * @param correction true if the record is a backfill's retraction, which has the {@code correction} header
 */
public record LatestResult(String metric, String recordJson, int windowGeneration, boolean correction)
        implements JournalEntry {
    @Override
    public String key() {
        return "latest:" + metric;
    }
}
