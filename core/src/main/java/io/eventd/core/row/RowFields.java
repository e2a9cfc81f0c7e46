package io.eventd.core.row;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Decodes the fields of one row after another, each only as far as it is read. The row must stay valid meanwhile. */
public final class RowFields {
    private final ByteReader remainingFields = new ByteReader();
    private final Value nullValue = new Value();
    private Value[] values = {};
    private @Nullable RejectedException[] errors = {};
    private int fieldCount;
    private int decodedCount;

    public void load(Row row) {
        row.openFields(remainingFields);
        beginFields();
    }

    /** Loads a field count and that many fields, without advancing {@code fields}. */
    public void load(ByteReader fields) {
        remainingFields.wrap(fields.array(), fields.position(), fields.remaining());
        beginFields();
    }

    /** Makes every field null. */
    public void clear() {
        fieldCount = 0;
    }

    /**
     * Returns a reused value, which is null if the row has fewer fields.
     *
     * @throws RejectedException if computing the field failed
     */
    public Value getField(int fieldIndex) {
        if (fieldIndex >= fieldCount) {
            return nullValue;
        }
        while (decodedCount <= fieldIndex) {
            decodeField(decodedCount++);
        }
        RejectedException error = errors[fieldIndex];
        if (error != null) {
            throw error;
        }
        return values[fieldIndex];
    }

    private void beginFields() {
        fieldCount = remainingFields.readSize();
        decodedCount = 0;
        if (fieldCount > values.length) {
            values = new Value[fieldCount];
            Arrays.setAll(values, fieldIndex -> new Value());
            errors = new RejectedException[fieldCount];
        }
    }

    private void decodeField(int fieldIndex) {
        try {
            FieldCodec.read(remainingFields, values[fieldIndex]);
            errors[fieldIndex] = null;
        } catch (RejectedException error) {
            errors[fieldIndex] = error;
        }
    }
}
