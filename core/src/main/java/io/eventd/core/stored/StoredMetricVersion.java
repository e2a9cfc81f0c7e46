package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.Metric;
import io.eventd.core.config.MetricInput;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.StreamConfig;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.BackfillScope;
import io.eventd.core.journal.MetricVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code input} is omitted if it equals the epoch's own sources and streams. */
record StoredMetricVersion(
        @JsonProperty("metric") StoredMetric metric,

        @JsonProperty("input") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        StoredMetricInput input,

        @JsonProperty("generation") int generation,
        @JsonProperty("stateGeneration") int stateGeneration,

        @JsonProperty("windowGeneration") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Integer windowGeneration,

        @JsonProperty("after") long cutoverTime,
        @JsonProperty("until") long lastWindowStart,
        @JsonProperty("expiredThrough") long cleanupTime,

        @JsonProperty("backfill") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Long backfillId,

        @JsonProperty("backfillScope") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        BackfillScope backfillScope) {
    static StoredMetricVersion from(MetricVersion version, List<SourceConfig> sources, List<StreamConfig> streams) {
        MetricInput epochInput = MetricInput.select(version.metric().from(), sources, streams);
        Backfill backfill = version.backfill();
        return new StoredMetricVersion(
                StoredMetric.from(version.metric()),
                version.input().equals(epochInput) ? null : StoredMetricInput.from(version.input()),
                version.generation(),
                version.stateGeneration(),
                version.windowGeneration() == 0 ? null : version.windowGeneration(),
                version.cutoverTime(),
                version.lastWindowStart(),
                version.cleanupTime(),
                backfill == null ? null : backfill.id(),
                backfill == null ? null : version.backfillScope());
    }

    MetricVersion toDomain(List<SourceConfig> sources, List<StreamConfig> streams, List<Backfill> backfills) {
        Metric config = metric.toDomain();
        Backfill backfill = backfillId == null
                ? null
                : backfills.stream()
                        .filter(candidate -> candidate.id() == backfillId)
                        .findFirst()
                        .orElseThrow();
        return new MetricVersion(
                config,
                input == null ? MetricInput.select(config.from(), sources, streams) : input.toDomain(),
                generation,
                stateGeneration,
                windowGeneration == null ? 0 : windowGeneration,
                cutoverTime,
                lastWindowStart,
                cleanupTime,
                backfill,
                backfillScope == null ? BackfillScope.ALL : backfillScope);
    }
}
