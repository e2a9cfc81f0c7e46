package io.eventd.core.journal;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.List;

/**
 * A second read of the retained input, which feeds only the metric versions that one epoch created. Those versions share
 * its splits, its dedupe ids and its keyed operators, and refer to it in all later epochs. The journal embeds it as JSON.
 *
 * @param id the first checkpoint id of that epoch
 * @param ranges one for each partition that the versions read and that has a cutover offset, which ends the range. A
 *     range may be empty
 * @param repairsEndOffset it applies the records of the repairs topic before this offset
 * @param withoutState true if the job started without state, so that no other split counts these records or writes
 *     their dead letters
 * @param abandonedRanges those of the unfinished backfills that its epoch cut short, and of the ones that those cut short
 */
public record Backfill(
        @JsonProperty("id") long id,
        @JsonProperty("ranges") List<OffsetRange> ranges,
        @JsonProperty("repairsEndOffset") long repairsEndOffset,
        @JsonProperty("withoutState") boolean withoutState,
        @JsonProperty("abandonedRanges") List<AbandonedRange> abandonedRanges)
        implements Serializable {}
