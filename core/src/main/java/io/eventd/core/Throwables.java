package io.eventd.core;

import java.util.Objects;

/** Inspects the cause chain of an exception. */
public final class Throwables {
    private Throwables() {}

    public static Throwable getRootCause(Throwable failure) {
        return failure.getCause() == null ? failure : getRootCause(failure.getCause());
    }

    /** Returns the message of the root cause, or its class name if it has no message. */
    public static String getRootCauseMessage(Throwable failure) {
        Throwable rootCause = getRootCause(failure);
        return Objects.requireNonNullElse(
                rootCause.getMessage(), rootCause.getClass().getSimpleName());
    }
}
