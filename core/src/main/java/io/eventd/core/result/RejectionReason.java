package io.eventd.core.result;

import com.fasterxml.jackson.annotation.JsonValue;

/** The reason for which an event became a dead letter. */
public enum RejectionReason {
    MALFORMED("malformed"),
    UNKNOWN_SCHEMA("unknown-schema"),
    NO_TIME("no-time"),
    FUTURE("future"),
    LATE("late"),
    BAD_VALUE("bad-value"),
    TOO_LARGE("too-large");

    private final String label;

    RejectionReason(String label) {
        this.label = label;
    }

    /** The name that dead letters store and users see. */
    @JsonValue
    public String label() {
        return label;
    }
}
