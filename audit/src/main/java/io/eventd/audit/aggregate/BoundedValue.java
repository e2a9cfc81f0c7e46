package io.eventd.audit.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.value.Value;
import java.math.BigDecimal;
import java.util.List;

/**
 * The exact result of an aggregate call.
 *
 * @param bounds the minimum and maximum that a sketch may return instead; empty for exact functions
 */
public record BoundedValue(Value exact, List<Value> bounds) {
    static BoundedValue ofExact(Value value) {
        return new BoundedValue(value, List.of());
    }

    static BoundedValue ofExact(BigDecimal number) {
        return ofExact(new Value().setNumber(number));
    }

    static BoundedValue ofNull() {
        return ofExact(new Value());
    }

    static BoundedValue ofRange(BigDecimal exact, BigDecimal min, BigDecimal max) {
        return new BoundedValue(
                new Value().setNumber(exact), List.of(new Value().setNumber(min), new Value().setNumber(max)));
    }

    public static BoundedValue read(ByteReader row) {
        Value exact = new Value().read(row);
        return new BoundedValue(
                exact, row.readBoolean() ? List.of() : List.of(new Value().read(row), new Value().read(row)));
    }

    public void write(ByteWriter row) {
        exact.write(row);
        row.writeBoolean(bounds.isEmpty());
        bounds.forEach(bound -> bound.write(row));
    }
}
