package io.eventd.core.journal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The outcomes of the records read. Each record is in exactly one of the first five counters. Keyed state, the journal
 * and the status report all embed it as JSON, so its names are explicit.
 *
 * @param counted events that at least one metric aggregated and none rejected
 * @param filtered events that matched no metric's {@code where}
 * @param skipped tombstones and blank lines
 * @param partlyCounted dead letters that some metric or window still aggregated
 * @param lateInStream events of bounded input that would have been late in a stream
 * @param rejectedRows rows that were rejected after a keyed operator had accepted their events
 * @param lookupMisses by the state name of each lookup, the rows for which it found nothing
 */
public record EventCounters(
        @JsonProperty("counted") long counted,
        @JsonProperty("filtered") long filtered,
        @JsonProperty("duplicates") long duplicates,
        @JsonProperty("deadLetters") long deadLetters,
        @JsonProperty("skipped") long skipped,
        @JsonProperty("partlyCounted") long partlyCounted,
        @JsonProperty("lateInStream") long lateInStream,

        @JsonProperty("rejectedRows") @JsonInclude(JsonInclude.Include.NON_DEFAULT) @JsonSetter(nulls = Nulls.AS_EMPTY)
        long rejectedRows,

        @JsonProperty("lookupMisses") @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        Map<String, Long> lookupMisses) {
    public static final EventCounters ZERO = ofRows(0, Map.of());

    public static EventCounters ofRows(long rejectedRows, Map<String, Long> lookupMisses) {
        return new EventCounters(0, 0, 0, 0, 0, 0, 0, rejectedRows, lookupMisses);
    }

    /** Returns a copy without the misses of the lookups whose state name fails {@code isRetained}. */
    public EventCounters retainLookups(Predicate<String> isRetained) {
        Map<String, Long> retained = new TreeMap<>(lookupMisses);
        retained.keySet().removeIf(isRetained.negate());
        return new EventCounters(
                counted,
                filtered,
                duplicates,
                deadLetters,
                skipped,
                partlyCounted,
                lateInStream,
                rejectedRows,
                retained);
    }

    public long recordsRead() {
        return counted + filtered + duplicates + deadLetters + skipped;
    }

    /** Returns the number of records in the dead letter topic: those of events and those of rows. */
    public long countDeadLetters() {
        return deadLetters + rejectedRows;
    }

    public EventCounters plus(EventCounters other) {
        Map<String, Long> missSums = new TreeMap<>(lookupMisses);
        other.lookupMisses.forEach((stateName, count) -> missSums.merge(stateName, count, Long::sum));
        return new EventCounters(
                counted + other.counted,
                filtered + other.filtered,
                duplicates + other.duplicates,
                deadLetters + other.deadLetters,
                skipped + other.skipped,
                partlyCounted + other.partlyCounted,
                lateInStream + other.lateInStream,
                rejectedRows + other.rejectedRows,
                missSums);
    }
}
