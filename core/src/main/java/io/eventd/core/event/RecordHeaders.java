package io.eventd.core.event;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The headers of the current record that its decoder reads. Reloading the same names allocates nothing. */
public final class RecordHeaders {
    /** The header in which a record of a file carries that file's layout: CSV columns, or an Avro schema. */
    public static final String LAYOUT = "eventd-csv";

    /** The header in which a Confluent serializer may put the schema id, instead of in the payload. */
    public static final String VALUE_SCHEMA_ID = "__value_schema_id";

    public static final String KEY_SCHEMA_ID = "__key_schema_id";

    private final Map<String, byte @Nullable []> valueByName = new HashMap<>();

    /** Returns null if the record has no such header, or if its value is null. */
    public byte @Nullable [] get(String name) {
        return valueByName.get(name);
    }

    public void set(String name, byte @Nullable [] value) {
        valueByName.put(name, value);
    }

    public void clear() {
        valueByName.clear();
    }

    /** Returns the total length of the values. */
    public long countValueBytes() {
        long byteCount = 0;
        for (byte[] value : valueByName.values()) {
            byteCount += value == null ? 0 : value.length;
        }
        return byteCount;
    }

    /** Visits the headers that have a value. */
    public void forEach(BiConsumer<String, byte[]> visitor) {
        valueByName.forEach((name, value) -> {
            if (value != null) {
                visitor.accept(name, value);
            }
        });
    }
}
