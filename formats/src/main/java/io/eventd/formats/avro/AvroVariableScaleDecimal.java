package io.eventd.formats.avro;

import io.eventd.core.value.Value;
import io.eventd.formats.schema.Decimals;
import io.eventd.formats.schema.ScalarType;
import java.io.IOException;
import java.util.List;
import org.apache.avro.Schema;

/** Debezium's record of a scale and an unscaled value, for a numeric column without a declared scale. */
final class AvroVariableScaleDecimal implements AvroType, ScalarType<AvroInput> {
    static boolean matchesSchema(Schema record) {
        return record.getFullName().equals(Decimals.VARIABLE_SCALE_TYPE_NAME)
                && record.getFields().stream()
                        .map(field -> field.schema().getType())
                        .toList()
                        .equals(List.of(Schema.Type.INT, Schema.Type.BYTES));
    }

    @Override
    public void skip(AvroInput input) throws IOException {
        input.decoder.readInt();
        input.skipLengthPrefixed();
    }

    @Override
    public void read(AvroInput input, Value out) throws IOException {
        int scale = input.decoder.readInt();
        int start = input.skipLengthPrefixed();
        Decimals.convertTwosComplement(input.getBytes(), start, input.getPosition(), scale, out);
    }
}
