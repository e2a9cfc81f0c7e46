package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.journal.LatestResult;
import org.jspecify.annotations.Nullable;

record StoredLatestResult(
        @JsonProperty("metric") String metric,
        @JsonProperty("record") String recordJson,

        @JsonProperty("windowGeneration") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Integer windowGeneration,

        @JsonProperty("correction") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Boolean correction)
        implements StoredJournalEntry {
    static StoredLatestResult from(LatestResult result) {
        return new StoredLatestResult(
                result.metric(),
                result.recordJson(),
                result.windowGeneration() == 0 ? null : result.windowGeneration(),
                result.correction() ? true : null);
    }

    @Override
    public LatestResult toDomain() {
        return new LatestResult(
                metric, recordJson, windowGeneration == null ? 0 : windowGeneration, Boolean.TRUE.equals(correction));
    }
}
