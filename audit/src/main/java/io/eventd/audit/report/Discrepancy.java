package io.eventd.audit.report;

import java.util.Locale;

/**
 * One difference between the expected and the actual output.
 *
 * @param subject identifies the result, event or key
 */
public record Discrepancy(CheckedOutput output, Kind kind, String subject, String detail) {
    /**
     * The output in which a discrepancy was found. The report prints the constant names, as it does those of {@link
     * Kind}.
     */
    public enum CheckedOutput {
        RESULTS,
        DEAD_LETTERS,
        /** The event counters and stream times that the aggregator reports. */
        JOURNAL,
        REDIS,
        SEARCH_INDEX
    }

    public enum Kind {
        MISSING,
        EXTRA,
        DUPLICATED,
        WRONG,
        /** A version was published after a greater one. */
        OUT_OF_ORDER,
        /** The versions of a result are in more than one partition. */
        SCATTERED,
        CLOSED_EARLY,
        /** A backfill published a result before it had read its input, or withdrew one before it had published its own. */
        PREMATURE,
        WRONG_TTL,
        /** A result's Kafka headers contradict its metric or its earlier versions. */
        WRONG_HEADER,
        /** Redis or a search index lacks results that were committed more than a minute earlier. */
        BEHIND
    }

    /** Formats an enum constant for the report: {@code WRONG_TTL} becomes "wrong ttl". */
    public static String formatLabel(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    /** Returns one line. The subject and the detail may quote events, so control characters are replaced. */
    @Override
    public String toString() {
        return (formatLabel(output) + ", " + formatLabel(kind) + ": " + subject + ": " + detail)
                .replaceAll("\\p{Cc}", "?");
    }
}
