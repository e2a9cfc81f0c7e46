package io.eventd.projector;

import io.eventd.core.RetriableException;

/** A {@link ProjectionTarget} is unreachable or temporarily rejects writes. The message is the reason alone. */
public final class TargetUnavailableException extends RetriableException {
    private static final long serialVersionUID = 1;

    public TargetUnavailableException(String reason, Throwable cause) {
        super(reason, cause);
    }
}
