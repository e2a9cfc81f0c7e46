package io.eventd.engine;

/** Whether the input is bounded, and whether events of bounded input can be late. */
public enum InputMode {
    /** Unbounded input. */
    STREAM,

    /** Bounded input, loaded from files before the job starts. No event is late, and all windows close at its end. */
    FILES,

    /** Like {@link #FILES}, but an event is late if it would have been late in a stream. */
    FILES_AS_STREAM
}
