package io.eventd.audit.trace;

import java.util.Locale;

/** What happened to a row, as far as one result is concerned. */
public enum RowOutcome {
    COUNTED,
    FILTERED,
    DUPLICATE,
    REJECTED,
    /** The retained input does not determine the outcome. */
    UNDETERMINED;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
