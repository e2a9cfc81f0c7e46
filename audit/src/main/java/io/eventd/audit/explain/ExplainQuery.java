package io.eventd.audit.explain;

/**
 * Names one result.
 *
 * @param group as it is stored or as it is displayed. For a ranking it may also name one of the ranked groups
 * @param window ignored for a running total and a trailing window
 */
public record ExplainQuery(String metric, String group, WindowChoice window) {
    public sealed interface WindowChoice {
        /** The group's latest published window. */
        record Latest() implements WindowChoice {}

        /** The window that is open at the wall-clock time {@code nowMillis}. */
        record Current(long nowMillis) implements WindowChoice {}

        /** The session that contains {@code time}, or the last window that starts at or before it. */
        record At(long time) implements WindowChoice {}
    }
}
