package io.eventd.core.stream;

/** A counter that changes with the current row, and thereby invalidates the values that were cached for the last one. */
final class RowVersion {
    private long value;

    long get() {
        return value;
    }

    void increment() {
        value++;
    }
}
