package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.MetricInput;
import java.util.List;

record StoredMetricInput(
        @JsonProperty("sources") List<SourceReference> sources,
        @JsonProperty("streams") List<StoredStreamConfig> streams) {
    static StoredMetricInput from(MetricInput input) {
        return new StoredMetricInput(
                input.sources().stream().map(SourceReference::from).toList(),
                input.streams().stream().map(StoredStreamConfig::from).toList());
    }

    MetricInput toDomain() {
        return new MetricInput(
                sources.stream().map(SourceReference::toDomain).toList(),
                streams.stream().map(StoredStreamConfig::toDomain).toList());
    }

    record SourceReference(
            @JsonProperty("name") String name,
            @JsonProperty("topics") List<String> topics,
            @JsonProperty("fields") List<StoredNamedExpression> fields) {
        static SourceReference from(MetricInput.SourceReference source) {
            return new SourceReference(source.name(), source.topics(), StoredNamedExpression.fromAll(source.fields()));
        }

        MetricInput.SourceReference toDomain() {
            return new MetricInput.SourceReference(name, topics, StoredNamedExpression.toDomain(fields));
        }
    }
}
