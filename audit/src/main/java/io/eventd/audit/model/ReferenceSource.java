package io.eventd.audit.model;

import io.eventd.audit.row.GroupKeys;
import io.eventd.audit.row.Row;
import io.eventd.audit.row.SourceRows;
import io.eventd.core.Limits;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.event.Utf8;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.Value;
import io.eventd.formats.InputFormats;
import io.eventd.kafka.ConsumerRecordAdapter;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Decodes the events of one source, and evaluates their times and {@code dedupe} ids. */
final class ReferenceSource {
    private final SourceConfig config;
    private final SourceRows rows;
    private final List<CompiledExpression> dedupeFields;
    private final EventDecoder decoder;
    private final Event event;

    /** All other expressions over {@code rows} must have been compiled, since they determine the fields to decode. */
    ReferenceSource(SourceConfig config, SourceRows rows, RepairIndex repairs) {
        this.config = config;
        this.rows = rows;
        ExpressionCompiler compiler = rows.createCompiler(config.fields());
        String timeFieldName = config.time().field();
        ExpressionEvaluator timeField =
                timeFieldName == null ? null : rows.compileTimeField(Expression.Field.parse(timeFieldName));
        dedupeFields = Optional.ofNullable(config.dedupe()).stream()
                .flatMap(dedupe -> dedupe.fields().stream())
                .map(field -> compiler.compile(Expression.Field.parse(field)))
                .toList();
        decoder = InputFormats.createDecoder(config, rows.listInputFields(), timeField, repairs);
        event = new Event(rows.listInputFields().size());
    }

    /** Selects the first event of {@code record}, and returns the reused holder of the selected event. */
    Event loadRecord(ConsumerRecord<byte[], byte[]> record) {
        ConsumerRecordAdapter.loadEvent(record, event);
        return event;
    }

    /**
     * Returns the row of the selected event, or null if the record has no event.
     *
     * @throws RejectedException if the event is malformed or has no valid time
     */
    @Nullable
    Row decodeEvent() {
        return decoder.decode(event) ? rows.createRow(event) : null;
    }

    /** Returns null if the source has no {@code dedupe}, or a field of the id is null. */
    @Nullable
    String computeDedupeId(Row row) {
        if (dedupeFields.isEmpty()) {
            return null;
        }
        List<Value> values = dedupeFields.stream()
                .map(field -> new Value().set(field.evaluate(rows.select(row))))
                .toList();
        String id = GroupKeys.format(values);
        return values.stream().anyMatch(Value::isNull) ? null : id;
    }

    /** Returns true for a batch of JSON events or a wire prefix, which eventd 0.1 took for one malformed event. */
    boolean needsCurrentFraming(ConsumerRecord<byte[], byte[]> record) {
        byte[] value = record.value();
        if (!(config.format() instanceof SourceConfig.Format.Json)
                || value == null
                || value.length > Limits.MAX_EVENT_BYTES) {
            return false;
        }
        int start = Utf8.skipWhitespace(value, Utf8.skipByteOrderMark(value, 0, value.length), value.length);
        if (start < value.length && (value[0] == 0 || value[0] == 1 || value[start] == '[')) {
            return true;
        }
        try {
            decoder.decode(loadRecord(record));
        } catch (RejectedException ignored) {
            // The decoder splits a record even if it rejects the first event.
        }
        return event.isRecordSplit();
    }
}
