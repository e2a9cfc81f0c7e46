package io.eventd.audit.operator;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.row.FieldCodec;
import io.eventd.core.value.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * The key of a row in a keyed operator, and the fields that are read in the operator or downstream of it.
 *
 * @param pathIndex which branch of a union it came through
 * @param fields as {@link FieldCodec} writes them, in the order of their indexes in the {@link OperatorInput}
 */
public record ProjectedRow(String key, boolean hasNullKey, int pathIndex, List<byte[]> fields) {
    public static ProjectedRow ofTable(String key, List<byte[]> fields) {
        return new ProjectedRow(key, false, 0, fields);
    }

    public static ProjectedRow read(ByteReader in) {
        String key = in.readString();
        boolean hasNullKey = in.readBoolean();
        int pathIndex = in.readSize();
        List<byte[]> fields = new ArrayList<>();
        for (int remaining = in.readSize(); remaining > 0; remaining--) {
            fields.add(in.readBlock());
        }
        return new ProjectedRow(key, hasNullKey, pathIndex, fields);
    }

    public void write(ByteWriter out) {
        out.writeString(key);
        out.writeBoolean(hasNullKey);
        out.writeUnsigned(pathIndex);
        out.writeUnsigned(fields.size());
        fields.forEach(out::writeBlock);
    }

    /** Throws a {@link RejectedException} if computing the field failed. */
    Value readField(int fieldIndex) {
        return FieldCodec.read(ByteReader.of(fields.get(fieldIndex)), new Value());
    }
}
