package io.eventd.cli.scaffold;

import io.eventd.core.config.SourceConfig;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a sample shows about its source.
 *
 * @param key null unless the source is a table
 * @param time null for a table, whose changes apply in the order of the log, and if no field holds the event time
 */
record SourceProfile(
        SourceSample sample,
        List<ClassifiedField> fields,
        @Nullable TableKey key,
        @Nullable TimeField time) {
    record ClassifiedField(SampledField field, FieldRole role) {}

    static SourceProfile of(SourceSample sample) {
        List<SampledField> sampledFields = SampledField.collectFields(sample.listRows());
        TableKey key = TableKey.detectKey(sample, sampledFields).orElse(null);
        boolean allowsNullTexts = !(sample.format() instanceof SourceConfig.Format.Binary);
        List<ClassifiedField> fields = sampledFields.stream()
                .map(field -> new ClassifiedField(
                        field,
                        key != null && key.expressions().contains(field.formatExpression())
                                ? FieldRole.ID
                                : FieldRole.classifyField(field, allowsNullTexts)))
                .toList();
        Optional<TimeField> time = key != null
                ? Optional.empty()
                : TimeField.selectEventTime(
                        filterFields(fields, FieldRole.TIME), sample.events().size());
        return new SourceProfile(sample, fields, key, time.orElse(null));
    }

    /** Returns the fields with this role that at least a quarter of the events have. */
    List<SampledField> listCommonFields(FieldRole role) {
        return filterFields(fields, role).stream()
                .filter(field ->
                        4 * field.valuesByEvent().size() >= sample.events().size())
                .toList();
    }

    private static List<SampledField> filterFields(List<ClassifiedField> fields, FieldRole role) {
        return fields.stream()
                .filter(field -> field.role() == role)
                .map(ClassifiedField::field)
                .toList();
    }

    /** Returns the texts that stand for null in numeric fields. */
    List<String> listNullTexts() {
        return filterFields(fields, FieldRole.MEASURE).stream()
                .flatMap(SampledField::streamTexts)
                .filter(FieldRole.NULL_TEXTS::contains)
                .distinct()
                .toList();
    }
}
