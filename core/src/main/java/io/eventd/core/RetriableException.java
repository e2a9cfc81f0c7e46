package io.eventd.core;

import org.jspecify.annotations.Nullable;

/** An expected failure that may be transient, such as an unreachable service or a timeout. A retry may succeed. */
public non-sealed class RetriableException extends EventdException {
    private static final long serialVersionUID = 1;

    public RetriableException(String message) {
        super(message, null);
    }

    public RetriableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
