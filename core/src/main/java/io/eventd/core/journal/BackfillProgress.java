package io.eventd.core.journal;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * The state of an unfinished {@link Backfill} at one checkpoint. The journal embeds it as JSON.
 *
 * @param unreadRanges the part of each range that has not been read; a range that is read to its end may be omitted
 */
public record BackfillProgress(
        @JsonProperty("id") long id,
        @JsonProperty("phase") Phase phase,
        @JsonProperty("unreadRanges") List<OffsetRange> unreadRanges) {

    public boolean hasFailed() {
        return phase == Phase.FAILED;
    }

    public enum Phase {
        /** Its metric versions have published nothing. */
        @JsonProperty("reading")
        READING,
        /** The input is read, and the results are published within the output limits. */
        @JsonProperty("publishing")
        PUBLISHING,
        /** The results are published, and those of earlier generations that they did not replace are withdrawn. */
        @JsonProperty("withdrawing")
        WITHDRAWING,
        /** Kafka has deleted input that it had yet to read. Its versions publish nothing until a new backfill replaces them. */
        @JsonProperty("failed")
        FAILED
    }
}
