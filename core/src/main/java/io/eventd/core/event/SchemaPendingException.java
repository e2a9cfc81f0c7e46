package io.eventd.core.event;

import io.eventd.core.RetriableException;
import java.util.concurrent.CompletableFuture;

/**
 * A record cannot be decoded until a schema registry has responded. The record is neither accepted nor rejected, and
 * must be decoded again. The message says what it waits for.
 */
public final class SchemaPendingException extends RetriableException {
    private static final long serialVersionUID = 1;

    private final transient CompletableFuture<?> retrySignal;
    private final boolean lookupFailed;

    public SchemaPendingException(String message, CompletableFuture<?> retrySignal, boolean lookupFailed) {
        super(message);
        this.retrySignal = retrySignal;
        this.lookupFailed = lookupFailed;
    }

    /** Completes when the record should be decoded again, which may cause another wait. */
    public CompletableFuture<?> retrySignal() {
        return retrySignal;
    }

    /** Whether an earlier attempt has failed, as opposed to the first one being in progress. */
    public boolean lookupFailed() {
        return lookupFailed;
    }
}
