package io.eventd.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.value.Value;
import io.eventd.formats.schema.ConnectTimeTypes;
import io.eventd.formats.schema.Decimals;
import io.eventd.formats.schema.ScalarType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A primitive, fixed or enum type, with its logical type. A logical type that is unknown or invalid is ignored. */
final class AvroScalar implements AvroType, ScalarType<AvroInput> {

    private enum Conversion {
        NONE,
        DECIMAL,
        BIG_DECIMAL,
        UUID,
        DATE,
        TIME_MICROS,
        TIMESTAMP
    }

    private final Schema.Type type;
    private final int fixedSize;
    private final byte[][] symbols;
    private final Conversion conversion;
    private final int decimalScale;
    private final long unitsPerMilli;
    private final Value.TimestampKind timestampKind;
    private final @Nullable Consumer<Value> connectConverter;

    AvroScalar(Schema schema) {
        type = schema.getType();
        fixedSize = switch (type) {
            case NULL -> 0;
            case BOOLEAN -> 1;
            case FLOAT -> Float.BYTES;
            case DOUBLE -> Double.BYTES;
            case FIXED -> schema.getFixedSize();
            default -> VARIABLE_SIZE;
        };
        symbols = (type == Schema.Type.ENUM ? schema.getEnumSymbols() : List.<String>of())
                .stream().map(symbol -> symbol.getBytes(UTF_8)).toArray(byte[][]::new);
        LogicalType logicalType = schema.getLogicalType();
        String name = logicalType == null ? "" : logicalType.getName();
        conversion = switch (name) {
            case "decimal" -> Conversion.DECIMAL;
            case "big-decimal" -> Conversion.BIG_DECIMAL;
            case "uuid" -> Conversion.UUID;
            case "date" -> Conversion.DATE;
            case "time-micros" -> Conversion.TIME_MICROS;
            default -> name.contains("timestamp-") ? Conversion.TIMESTAMP : Conversion.NONE;
        };
        decimalScale = logicalType instanceof LogicalTypes.Decimal decimal ? decimal.getScale() : 0;
        unitsPerMilli = name.endsWith("-nanos") ? 1_000_000 : name.endsWith("-micros") ? 1000 : 1;
        timestampKind = name.startsWith("timestamp-") ? Value.TimestampKind.INSTANT : Value.TimestampKind.LOCAL;
        String connectName = schema.getProp("connect.name");
        connectConverter =
                logicalType == null && connectName != null ? ConnectTimeTypes.createConverter(connectName) : null;
    }

    @Override
    public int getFixedSize() {
        return fixedSize;
    }

    @Override
    public void skip(AvroInput input) throws IOException {
        switch (type) {
            case INT, LONG -> input.decoder.readLong();
            case ENUM -> input.readIndex(symbols.length);
            case STRING, BYTES -> input.skipLengthPrefixed();
            default -> input.skipBytes(fixedSize);
        }
    }

    @Override
    public void read(AvroInput input, Value out) throws IOException {
        switch (type) {
            case BOOLEAN -> out.setBoolean(input.decoder.readBoolean());
            case INT -> convertInteger(input.decoder.readInt(), out);
            case LONG -> convertInteger(input.decoder.readLong(), out);
            case FLOAT -> input.getFloatConverter().convertFloat(input.decoder.readFloat(), out);
            case DOUBLE -> input.getFloatConverter().convertDouble(input.decoder.readDouble(), out);
            case STRING -> input.readString(out);
            case ENUM -> out.startText().write(symbols[input.readIndex(symbols.length)]);
            case BYTES -> convertBytes(input, input.skipLengthPrefixed(), out);
            case FIXED -> convertBytes(input, input.skipBytes(fixedSize), out);
            default -> out.setNull();
        }
        if (connectConverter != null) {
            connectConverter.accept(out);
        }
    }

    private void convertInteger(long number, Value out) {
        switch (conversion) {
            case TIMESTAMP -> out.setTimestamp(Math.floorDiv(number, unitsPerMilli), timestampKind);
            case DATE -> out.setDate(number);
            case TIME_MICROS -> out.setCompact(number, 3);
            default -> out.setLong(number);
        }
    }

    /** Converts the bytes from {@code start} to the input's position. */
    private void convertBytes(AvroInput input, int start, Value out) throws IOException {
        int end = input.getPosition();
        switch (conversion) {
            case DECIMAL -> Decimals.convertTwosComplement(input.getBytes(), start, end, decimalScale, out);
            case BIG_DECIMAL -> {
                input.reset(start);
                int unscaledStart = input.skipLengthPrefixed();
                int unscaledEnd = input.getPosition();
                int scale = input.decoder.readInt();
                if (input.getPosition() != end) {
                    throw new IOException("the content of a big-decimal does not match its length");
                }
                Decimals.convertTwosComplement(input.getBytes(), unscaledStart, unscaledEnd, scale, out);
            }
            case UUID -> {
                ByteBuffer bits = ByteBuffer.wrap(input.getBytes(), start, end - start);
                out.setText(new UUID(bits.getLong(), bits.getLong()).toString());
            }
            default -> input.copyBase64(start, end, out);
        }
    }
}
