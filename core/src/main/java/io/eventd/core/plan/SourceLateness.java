package io.eventd.core.plan;

/**
 * The rule by which an event of one source is late for a join or a sequence.
 *
 * @param minFinalTime the final time before the last upgrade, which a greater lateness must not move back
 */
public record SourceLateness(long minFinalTime, long latenessMillis) {
    public static SourceLateness of(PipelinePlan plan, SourceNode source) {
        return new SourceLateness(
                plan.operatorMetadata().getFinalTime(source.config()), plan.findRetractionLatenessMillis(source));
    }

    /** Returns the time up to which events are late, once stream time minus out-of-order is {@code watermark}. */
    public long computeFinalTime(long watermark) {
        return Math.max(minFinalTime, watermark - latenessMillis);
    }
}
