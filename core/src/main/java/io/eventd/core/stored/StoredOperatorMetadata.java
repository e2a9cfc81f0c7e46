package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.event.FieldPath;
import io.eventd.core.journal.OperatorMetadata;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** A field is a JSON array of its path's segments: a string for a name, and a number for an index. */
record StoredOperatorMetadata(
        @JsonProperty("previousMaxDepth") int previousMaxDepth,
        @JsonProperty("sourceIds") Map<String, String> sourceIds,
        @JsonProperty("finalTimes") Map<String, Long> finalTimes,
        @JsonProperty("fields") Map<String, List<List<List<Object>>>> fieldsByStateName) {
    static StoredOperatorMetadata from(OperatorMetadata metadata) {
        return new StoredOperatorMetadata(
                metadata.previousMaxDepth(),
                new TreeMap<>(metadata.sourceIds()),
                new TreeMap<>(metadata.finalTimes()),
                mapFields(metadata.fieldsByStateName(), StoredOperatorMetadata::encodePath));
    }

    OperatorMetadata toDomain() {
        return new OperatorMetadata(
                previousMaxDepth,
                sourceIds,
                finalTimes,
                mapFields(fieldsByStateName, StoredOperatorMetadata::decodePath));
    }

    private static <A, B> Map<String, List<List<B>>> mapFields(
            Map<String, List<List<A>>> fields, Function<A, B> mapper) {
        Map<String, List<List<B>>> mapped = new TreeMap<>();
        fields.forEach((stateName, inputs) -> mapped.put(
                stateName,
                inputs.stream()
                        .map(input -> input.stream().map(mapper).toList())
                        .toList()));
        return mapped;
    }

    private static List<Object> encodePath(FieldPath path) {
        return path.segments().stream()
                .<Object>map(segment -> switch (segment) {
                    case FieldPath.Name(String name) -> name;
                    case FieldPath.Index(int index) -> index;
                })
                .toList();
    }

    private static FieldPath decodePath(List<Object> segments) {
        return new FieldPath(segments.stream()
                .<FieldPath.Segment>map(segment -> segment instanceof Integer index
                        ? new FieldPath.Index(index)
                        : new FieldPath.Name((String) segment))
                .toList());
    }
}
