package io.eventd.dashboard.view;

import com.fasterxml.jackson.annotation.JsonProperty;

/** Why a view has no rows. */
public record Absence(
        @JsonProperty("reason") Reason reason,
        @JsonProperty("message") String message) {
    public enum Reason {
        /** The results may still be on their way to Redis. */
        @JsonProperty("pending")
        PENDING,
        @JsonProperty("no-input")
        NO_INPUT,
        /** Events were read, but the metric has never had a result. */
        @JsonProperty("no-match")
        NO_MATCH,
        @JsonProperty("before-start")
        BEFORE_START,
        @JsonProperty("expired")
        EXPIRED,
        @JsonProperty("empty")
        EMPTY,
        /** There are rows, but the request's filter matches none. */
        @JsonProperty("filtered")
        FILTERED
    }
}
