package io.eventd.core;

import org.jspecify.annotations.Nullable;

/**
 * An expected failure, either fatal or retriable. Its message names the cause and the remedy, and is shown without a
 * stack trace.
 */
public abstract sealed class EventdException extends RuntimeException permits FatalException, RetriableException {
    private static final long serialVersionUID = 1;

    /** The remedy to append to a message when a pipeline's state no longer matches its topics. */
    public static final String REPROCESS_HINT =
            "To recompute all results from the retained input, start it with --reprocess.";

    EventdException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
