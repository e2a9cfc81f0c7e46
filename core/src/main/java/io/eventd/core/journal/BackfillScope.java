package io.eventd.core.journal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The results of one metric that a backfill replaces. The journal embeds it as JSON.
 *
 * @param minWindowEnd closed windows and sessions that end before this time keep their published results
 * @param minResultTimestamp windowed results with an earlier Kafka timestamp have expired, and are not withdrawn
 * @param historyEnd the windows that end at or before this time had closed before the backfill began
 * @param maxUnreadTime an upper bound on the times of the events that it could not read; null if it read all
 */
public record BackfillScope(
        @JsonProperty("minWindowEnd") long minWindowEnd,
        @JsonProperty("minResultTimestamp") long minResultTimestamp,
        @JsonProperty("historyEnd") long historyEnd,

        @JsonProperty("unreadThrough") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Long maxUnreadTime)
        implements Serializable {
    public static final BackfillScope ALL =
            new BackfillScope(CheckpointProgress.MIN_TIME, 0, CheckpointProgress.MIN_TIME, null);

    public BackfillScope withHistoryEnd(long time) {
        return new BackfillScope(minWindowEnd, minResultTimestamp, time, maxUnreadTime);
    }
}
