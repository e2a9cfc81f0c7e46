package io.eventd.cli.scaffold;

import io.eventd.core.config.SourceConfig;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;

/**
 * The primary key of a source that is a table.
 *
 * @param expressions empty if the key is only in the Kafka record's key
 * @param guessed whether the records' keys did not show it
 */
record TableKey(List<String> expressions, boolean guessed) {
    /** Returns empty unless the source is a changelog or a compacted topic. */
    static Optional<TableKey> detectKey(SourceSample sample, List<SampledField> fields) {
        boolean debezium = sample.isDebezium();
        if (sample.isEmpty() || (!debezium && sample.origin() != SourceSample.Origin.COMPACTED_TOPIC)) {
            return Optional.empty();
        }
        long rowCount = sample.listRows().stream().filter(JsonNode::isObject).count();
        List<SampledField> candidates = fields.stream()
                .filter(field -> field.valuesByEvent().size() >= 0.9 * rowCount)
                .toList();
        JsonNode recordKey = sample.events().getLast().key();
        List<SampledField> keyFields = recordKey.isObject()
                ? candidates.stream()
                        .filter(field -> recordKey.has(field.names().getLast()))
                        .filter(field -> equalsRecordKey(
                                sample, field, key -> key.path(field.names().getLast())))
                        .toList()
                : candidates.stream()
                        .filter(field -> equalsRecordKey(sample, field, key -> key))
                        .limit(1)
                        .toList();
        if (!keyFields.isEmpty() && keyFields.size() >= recordKey.size()) {
            return Optional.of(new TableKey(
                    keyFields.stream().map(SampledField::formatExpression).toList(), false));
        }
        if (!debezium
                && !recordKey.isMissingNode()
                && !(recordKey.isObject() && sample.format() instanceof SourceConfig.Format.Binary)) {
            return Optional.of(new TableKey(List.of(), false));
        }
        String guess = candidates.stream()
                .max(Comparator.<SampledField, Boolean>comparing(
                                field -> field.formatWords().equals("id"))
                        .thenComparing(field -> field.hasNameMatching(FieldRole.ID_NAME))
                        .thenComparingLong(SampledField::countDistinctValues))
                .map(SampledField::formatExpression)
                .orElse("id");
        return Optional.of(new TableKey(List.of(guess), true));
    }

    private static boolean equalsRecordKey(SourceSample sample, SampledField field, UnaryOperator<JsonNode> keyPart) {
        return field.valuesByEvent().entrySet().stream()
                .allMatch(value -> SampledField.formatValue(value.getValue())
                        .equals(SampledField.formatValue(keyPart.apply(
                                sample.events().get(value.getKey()).key()))));
    }
}
