package io.eventd.engine.metric;

/**
 * The tables that a metric version can have in keyed state. A stored name is part of state keys, so it must never
 * change.
 */
public enum TableKind {
    /** The partial aggregates of tumbling windows, sliding windows and running totals, by slice. */
    PANES("panes"),
    /** Replaces {@link #PANES} in a key group whose sliding windows have their sets in {@link #DISTINCT_VALUES}. */
    SPILLED_PANES("spilled-panes"),
    /** The partial aggregates of the panes whose table in {@link #PANES} has a write-back cache. */
    CACHED_PANE_LOGS("cached-pane-logs"),
    /** The distinct values of sliding windows. State format 2 also has those of {@link #DISTINCT_SETS} here. */
    DISTINCT_VALUES("members"),
    /** The distinct values of tumbling windows, running totals and sessions. */
    DISTINCT_SETS("distinct-sets"),
    /** The pages of the large multisets of a trailing window, or of a metric whose input retracts, by window. */
    COUNTED_VALUES("counted-values"),
    SESSIONS("sessions"),
    SESSION_CLOSE_TIMERS("closings"),
    SESSION_CLEANUP_TIMERS("expiries"),
    TRAILING_TOTALS("trailing-totals"),
    /** Has one registry for each horizon, like {@link #TRAILING_STEP_RANGES}. */
    TRAILING_STEPS("trailing-steps"),
    TRAILING_STEP_RANGES("trailing-step-ranges"),
    TRAILING_PENDING("trailing-pending"),
    TRAILING_UNPUBLISHED("trailing-unpublished"),
    EVENT_COUNT_OFFSETS("event-count-offsets"),
    LOCAL_TOP_N("leaders"),
    GLOBAL_TOP_N("rankings");

    final String storedName;

    TableKind(String storedName) {
        this.storedName = storedName;
    }
}
