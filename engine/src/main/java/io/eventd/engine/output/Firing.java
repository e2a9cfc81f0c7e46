package io.eventd.engine.output;

/** The trigger of a window's result, which determines its {@code closed} field and its {@code correction} header. */
public enum Firing {
    /** A live update of an open window, or a running total. */
    EARLY,

    /** The watermark has passed the end of the window. */
    ON_TIME,

    /** An event within the allowed lateness has changed a window that closed at an earlier barrier. */
    LATE,

    /** Such an event has extended a closed session beyond the watermark, so the session is open again. */
    LATE_REOPENED;

    public static Firing of(boolean closed, boolean correction) {
        if (correction) {
            return closed ? LATE : LATE_REOPENED;
        }
        return closed ? ON_TIME : EARLY;
    }

    public boolean isClosed() {
        return this == ON_TIME || this == LATE;
    }

    public boolean isCorrection() {
        return this == LATE || this == LATE_REOPENED;
    }
}
