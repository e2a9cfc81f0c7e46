package io.eventd.formats.json;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.FieldPath;
import io.eventd.core.json.JsonPathReader;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import io.eventd.formats.schema.Decimals;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.core.Base64Variants;

/** Converts Kafka Connect's JSON form of a decimal, which is its unscaled value in Base64. Not thread-safe. */
final class Base64Decimals {
    private static final int BITS_PER_CHARACTER = 6;

    private final ByteWriter unscaledBytes = new ByteWriter();

    private Base64Decimals() {}

    /** The converter keeps a number, which is what {@code decimal.format=NUMERIC} writes. */
    static Consumer<Value> createConverter(int scale) {
        Base64Decimals decimals = new Base64Decimals();
        return value -> {
            if (value.kind() == Value.Kind.TEXT) {
                decimals.decodeDecimal(value, scale, value);
            }
        };
    }

    static Consumer<Value> createVariableScaleConverter() {
        Base64Decimals decimals = new Base64Decimals();
        JsonPathReader reader = new JsonPathReader(List.of());
        int scaleIndex = reader.registerPath(new FieldPath(List.of(new FieldPath.Name("scale"))));
        int unscaledIndex = reader.registerPath(new FieldPath(List.of(new FieldPath.Name("value"))));
        return value -> {
            if (value.kind() == Value.Kind.JSON) {
                reader.readPaths(value);
                Value scale = reader.getValue(scaleIndex);
                Value unscaled = reader.getValue(unscaledIndex);
                if (!isInt(scale) || unscaled.kind() != Value.Kind.TEXT) {
                    throw createInvalidDecimalError(value);
                }
                decimals.decodeDecimal(unscaled, (int) scale.unscaled(), value);
            }
        };
    }

    private static boolean isInt(Value value) {
        return value.kind() == Value.Kind.NUMBER
                && value.isCompact()
                && value.scale() == 0
                && value.unscaled() == (int) value.unscaled();
    }

    /** The JDK's decoder would allocate for each value. */
    private void decodeDecimal(Value base64, int scale, Value out) {
        byte[] characters = base64.utf8().array();
        int end = base64.utf8().size();
        while (end > 0 && characters[end - 1] == '=') {
            end--;
        }
        unscaledBytes.clear();
        for (int index = 0, bits = 0, bitCount = 0; index < end; index++) {
            int digit = Base64Variants.MIME.decodeBase64Char(characters[index] & 0xFF);
            if (digit < 0) {
                throw createInvalidDecimalError(base64);
            }
            bits = bits << BITS_PER_CHARACTER | digit;
            bitCount += BITS_PER_CHARACTER;
            if (bitCount >= Byte.SIZE) {
                bitCount -= Byte.SIZE;
                unscaledBytes.write(bits >> bitCount);
            }
        }
        Decimals.convertTwosComplement(unscaledBytes.array(), 0, unscaledBytes.size(), scale, out);
    }

    private static RejectedException createInvalidDecimalError(Value value) {
        return new RejectedException(
                RejectionReason.BAD_VALUE,
                "the schema declares a decimal, but " + ValueText.describe(value) + " is not one in Base64");
    }
}
