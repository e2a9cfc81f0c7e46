package io.eventd.cli.inspect;

import io.eventd.core.config.Pipeline;
import io.eventd.core.result.DeadLetter;

/** Turns dead letters into the samples of a {@link RejectionSummary}. */
public final class DeadLetterSamples {
    private DeadLetterSamples() {}

    public static RejectionSummary.Sample createSample(Pipeline pipeline, DeadLetter deadLetter, String location) {
        String skippedBy = isPartiallyRejected(pipeline, deadLetter)
                ? " (skipped by " + String.join(", ", deadLetter.metrics()) + ")"
                : "";
        String stream = deadLetter.stream() == null ? "" : "in a row of " + deadLetter.stream() + ", ";
        return new RejectionSummary.Sample(
                location, stream + deadLetter.detail() + skippedBy, deadLetter.getDisplayValue());
    }

    /** Returns true if at least one metric did not reject the event. */
    private static boolean isPartiallyRejected(Pipeline pipeline, DeadLetter deadLetter) {
        return deadLetter.metrics().size() < pipeline.metrics().size();
    }
}
