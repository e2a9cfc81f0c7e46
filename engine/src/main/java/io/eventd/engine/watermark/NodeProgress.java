package io.eventd.engine.watermark;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.journal.CheckpointProgress;

/**
 * How far the output of one node of the plan has advanced at a barrier. Both times are inclusive, and are near {@link
 * CheckpointProgress#MAX_TIME} at the end of bounded input.
 *
 * @param watermark the rows up to this time have been emitted, except for corrections
 * @param finalTime no row up to this time can still be added or retracted
 */
public record NodeProgress(
        @JsonProperty("watermark") long watermark,
        @JsonProperty("finalTime") long finalTime) {
    public static final NodeProgress NONE = new NodeProgress(CheckpointProgress.MIN_TIME, CheckpointProgress.MIN_TIME);

    public NodeProgress max(NodeProgress other) {
        return new NodeProgress(Math.max(watermark, other.watermark), Math.max(finalTime, other.finalTime));
    }
}
