package io.eventd.core.journal;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;

/**
 * Records that a backfill had not read when a later epoch replaced or removed one of its versions. That version has not
 * evaluated them, and so has written none of their dead letters. The journal embeds it as JSON.
 */
public record AbandonedRange(
        @JsonProperty("backfill") long backfillId,
        @JsonProperty("range") OffsetRange range) implements Serializable {}
