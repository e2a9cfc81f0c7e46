package io.eventd.engine.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.TableChange;
import io.eventd.core.result.RejectedException;
import io.eventd.core.row.FieldCodec;
import io.eventd.core.value.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Replaces each {@link TableChange#UNAVAILABLE_VALUE} of a row by the value that the previous row has in that field. */
final class UnchangedValueMerger {
    private static final byte[] PLACEHOLDER = TableChange.UNAVAILABLE_VALUE.getBytes(UTF_8);

    private final ByteReader newFields = new ByteReader();
    private final ByteReader oldFields = new ByteReader();
    private final ByteWriter mergedFields = new ByteWriter();
    private final Value value = new Value();

    boolean hasPlaceholder(TableEntry change) {
        for (change.openData(newFields); newFields.remaining() > PLACEHOLDER.length; ) {
            if (consumeField(newFields)) {
                return true;
            }
        }
        return false;
    }

    /** Without a {@code previous} row, the placeholders become null. */
    void mergeValues(TableEntry change, @Nullable TableEntry previous) {
        change.openData(newFields);
        if (previous != null) {
            previous.openData(oldFields);
        }
        mergedFields.clear();
        while (newFields.hasRemaining()) {
            int newStart = newFields.position();
            int oldStart = oldFields.position();
            if (previous != null) {
                consumeField(oldFields);
            }
            if (!consumeField(newFields)) {
                mergedFields.write(newFields.array(), newStart, newFields.position() - newStart);
            } else if (previous != null) {
                mergedFields.write(oldFields.array(), oldStart, oldFields.position() - oldStart);
            } else {
                FieldCodec.write(value.setNull(), mergedFields);
            }
        }
        change.replaceData(mergedFields);
    }

    /** Returns true if the field is a placeholder. */
    private boolean consumeField(ByteReader fields) {
        try {
            FieldCodec.read(fields, value);
        } catch (RejectedException failedField) {
            return false;
        }
        return value.kind() == Value.Kind.TEXT
                && Arrays.equals(value.utf8().array(), 0, value.utf8().size(), PLACEHOLDER, 0, PLACEHOLDER.length);
    }
}
