package io.eventd.core.expression;

import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.Utf8;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The scope in which names refer to event fields. It assigns each field an index, so that only referenced fields are
 * decoded, once each.
 */
public final class EventScope implements ExpressionCompiler.Scope {
    /** The names that read a record's metadata, and not a field of its event. */
    public static final Set<String> RESERVED_NAMES = Set.of("_time", "_timestamp", "_topic", "_key", "_headers");

    public static final Field TIME = Field.named("_time");
    public static final Field TIMESTAMP = Field.named("_timestamp");
    public static final Field TOPIC = Field.named("_topic");
    private static final Field KEY = Field.named("_key");

    private final Map<FieldPath, Integer> fieldIndexes = new LinkedHashMap<>();
    private final BitSet sharedFields = new BitSet();

    /** Returns the fields referenced so far, in index order. */
    public List<FieldPath> fields() {
        return List.copyOf(fieldIndexes.keySet());
    }

    public int registerField(FieldPath path) {
        int newIndex = fieldIndexes.size();
        int fieldIndex = fieldIndexes.computeIfAbsent(path, newPath -> newIndex);
        sharedFields.set(fieldIndex, fieldIndex != newIndex);
        return fieldIndex;
    }

    /** Returns true if the field has been registered more than once. */
    public boolean isFieldShared(int fieldIndex) {
        return sharedFields.get(fieldIndex);
    }

    @Override
    public ExpressionEvaluator resolveAggregate(Expression.Call call) {
        throw new ExpressionException(
                call.name() + " is an aggregate: it belongs in values or having, and not inside another aggregate");
    }

    @Override
    public ExpressionEvaluator resolveField(Field field) {
        Value out = new Value();
        if (field.equals(TIME)) {
            return event -> out.setLong(event.eventTime);
        } else if (field.equals(TIMESTAMP)) {
            return event -> event.timestamp < 0 && event.timestamp != event.eventTime
                    ? out.setNull()
                    : out.setLong(event.timestamp);
        } else if (field.equals(TOPIC)) {
            Map<String, Value> topics = new HashMap<>();
            return event -> topics.computeIfAbsent(event.topic, topic -> new Value().setText(topic));
        } else if (field.equals(KEY)) {
            Utf8 utf8 = new Utf8();
            return event -> readKey(event, utf8, out);
        }
        return new ExpressionEvaluator.FieldAccess(registerField(field.path()));
    }

    /** Rejects a binary key, because lenient decoding would map different keys to the same text. */
    private static Value readKey(Event event, Utf8 utf8, Value out) {
        byte[] key = event.key;
        if (key == null) {
            return out.setNull();
        }
        if (utf8.findInvalidByte(key, 0, key.length) >= 0) {
            throw new RejectedException(RejectionReason.BAD_VALUE, "_key is not UTF-8 text");
        }
        out.startText().write(key);
        return out;
    }
}
