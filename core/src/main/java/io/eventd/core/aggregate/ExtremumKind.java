package io.eventd.core.aggregate;

/** Whether an aggregate selects the minimum or the maximum. */
enum ExtremumKind {
    MIN,
    MAX;

    /** Returns whether a candidate replaces the current value, given {@code compare(candidate, current)}. */
    boolean shouldReplace(int comparison) {
        return this == MIN ? comparison < 0 : comparison > 0;
    }
}
