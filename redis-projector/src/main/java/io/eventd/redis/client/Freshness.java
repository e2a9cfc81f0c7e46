package io.eventd.redis.client;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.CheckpointInterval;
import io.eventd.kafka.status.PipelineStatus;
import org.jspecify.annotations.Nullable;

/** How far a reader can rely on the results of a trailing metric. */
public enum Freshness {
    /** The as-of time is recent, so a group without a key has no result. */
    @JsonProperty("live")
    LIVE,
    /** The as-of time is old, because the pipeline is down or catching up. Or it is in the future, because a clock was set
     * forward, and then events leave their horizons too early. */
    @JsonProperty("stale")
    STALE,
    /** There is no as-of time: the pipeline is starting, or Redis has lost data. Any key may be missing or outdated. */
    @JsonProperty("incomplete")
    INCOMPLETE;

    public static Freshness of(@Nullable Long asOfMillis, long nowMillis, CheckpointInterval interval) {
        if (asOfMillis == null) {
            return INCOMPLETE;
        }
        return Math.abs(nowMillis - asOfMillis)
                        < interval.computeMaxAgeMillis(PipelineStatus.MIN_OVERDUE_CHECKPOINT_AGE)
                ? LIVE
                : STALE;
    }
}
