package io.eventd.audit.model;

import io.eventd.audit.report.CheckResult;
import io.eventd.audit.scope.ResultKey;
import tools.jackson.databind.JsonNode;

/** A result of the reference model. See {@link WindowAggregate} for the counts and {@code ambiguous}. */
public record ExpectedResult(
        ResultKey key, long windowEnd, long eventCount, long uncertainEventCount, boolean ambiguous, Payload payload) {
    /** Verifies a published payload. {@code toString} returns the exact expected payload. */
    public interface Payload {
        /** Verifies a result that was never published, or was retracted. */
        CheckResult verifyAbsent();

        CheckResult verifyPayload(JsonNode payload);
    }
}
