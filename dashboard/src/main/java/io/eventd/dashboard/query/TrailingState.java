package io.eventd.dashboard.query;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.redis.client.Freshness;
import org.jspecify.annotations.Nullable;

/** The time as of which Redis holds every result of a trailing metric, and whether that time is recent. */
public record TrailingState(
        @JsonProperty("asOf") @Nullable Long asOfMillis,
        @JsonProperty("state") Freshness freshness) {}
