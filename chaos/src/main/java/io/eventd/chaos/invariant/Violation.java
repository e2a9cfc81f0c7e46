package io.eventd.chaos.invariant;

/** A write to Redis that violated guarantee 2, or exposed an unfinished backfill. */
public record Violation(long atMillis, Kind kind, String key, String value) {
    public enum Kind {
        BACKWARDS("moved to an older version"),
        UNCOMMITTED("showed a value that was not committed"),
        GAP("was deleted before a backfill had replaced it"),
        PARTIAL("showed a value of a backfill that lacked earlier events");

        private final String description;

        Kind(String description) {
            this.description = description;
        }
    }

    @Override
    public String toString() {
        return key + " " + kind.description + ": " + (value.isEmpty() ? "(deleted)" : value);
    }
}
