package io.eventd.aggregator.source;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.journal.EventTimeBounds;
import io.eventd.core.stored.StoredStreamTimeAdjustmentBatch;
import io.eventd.engine.watermark.OutlierFilter;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored form of a split's stream time. Version 1 of the split lacks the nullable fields. */
record StoredStreamTime(
        @JsonProperty("clock") long streamTime,
        @JsonProperty("raised") boolean advancePending,
        @JsonProperty("latestTime") long maxInlierTime,
        @JsonProperty("outlierTimes") @Nullable List<Long> outlierTimes,
        @JsonProperty("outliers") @Nullable StoredOutliers outliers,
        @JsonProperty("lastAdjustments") @Nullable StoredStreamTimeAdjustmentBatch lastAdjustments) {

    record StoredOutliers(
            @JsonProperty("heldTimes") List<Long> heldTimes,
            @JsonProperty("ingestionDelayMillis") long ingestionDelayMillis,
            @JsonProperty("remainingProvisionalEvents") int remainingProvisionalEvents,
            @JsonProperty("minProvisionalTime") long minProvisionalTime) {
        static StoredOutliers from(OutlierFilter.State state) {
            return new StoredOutliers(
                    state.heldTimes(),
                    state.ingestionDelayMillis(),
                    state.remainingProvisionalEvents(),
                    state.minProvisionalTime());
        }

        OutlierFilter.State toDomain() {
            return new OutlierFilter.State(
                    heldTimes, ingestionDelayMillis, remainingProvisionalEvents, minProvisionalTime);
        }
    }

    static StoredStreamTime from(PartitionStreamTime.State state) {
        return new StoredStreamTime(
                state.streamTime(),
                state.advancePending(),
                state.eventTimes().maxInlierTime(),
                state.eventTimes().outlierTimes(),
                StoredOutliers.from(state.outliers()),
                state.lastAdjustments() == null ? null : StoredStreamTimeAdjustmentBatch.from(state.lastAdjustments()));
    }

    PartitionStreamTime.State toDomain() {
        return new PartitionStreamTime.State(
                streamTime,
                advancePending,
                new EventTimeBounds(maxInlierTime, outlierTimes == null ? List.of() : outlierTimes),
                outliers == null ? OutlierFilter.State.createInitial(streamTime) : outliers.toDomain(),
                lastAdjustments == null ? null : lastAdjustments.toDomain());
    }
}
