package io.eventd.core.result;

/**
 * Rejects an event, which becomes a dead letter. It has no stack trace, since most records of a topic may be invalid.
 */
public final class RejectedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final RejectionReason reason;
    private final String detail;

    public RejectedException(RejectionReason reason, String detail) {
        super(detail, null, false, false);
        this.reason = reason;
        this.detail = detail;
    }

    public RejectionReason reason() {
        return reason;
    }

    public String detail() {
        return detail;
    }
}
