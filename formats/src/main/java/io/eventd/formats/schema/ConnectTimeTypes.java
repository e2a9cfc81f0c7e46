package io.eventd.formats.schema;

import io.eventd.core.time.IsoTimestampParser;
import io.eventd.core.value.Value;
import io.eventd.core.value.Value.TimestampKind;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Converts the dates and times of Kafka Connect and Debezium to milliseconds, like Avro's logical types. */
public final class ConnectTimeTypes {
    private ConnectTimeTypes() {}

    /** Returns a function that converts a value in place and is not thread-safe, or null for any other type name. */
    public static @Nullable Consumer<Value> createConverter(String typeName) {
        return switch (typeName) {
            case "io.debezium.time.Date", "org.apache.kafka.connect.data.Date" ->
                convertIntegers((value, days) -> value.setTimestamp(TimeUnit.DAYS.toMillis(days), TimestampKind.LOCAL));
            case "org.apache.kafka.connect.data.Timestamp" -> convertTimestamps(1, TimestampKind.INSTANT);
            case "io.debezium.time.Timestamp" -> convertTimestamps(1, TimestampKind.LOCAL);
            case "io.debezium.time.MicroTimestamp" -> convertTimestamps(1000, TimestampKind.LOCAL);
            case "io.debezium.time.NanoTimestamp" -> convertTimestamps(1_000_000, TimestampKind.LOCAL);
            case "io.debezium.time.ZonedTimestamp" -> convertIsoTimestamps();
            case "io.debezium.time.MicroTime" -> convertIntegers((value, micros) -> value.setCompact(micros, 3));
            case "io.debezium.time.NanoTime" -> convertIntegers((value, nanos) -> value.setCompact(nanos, 6));
            default -> null;
        };
    }

    private static Consumer<Value> convertTimestamps(long unitsPerMilli, TimestampKind kind) {
        return convertIntegers((value, units) -> value.setTimestamp(Math.floorDiv(units, unitsPerMilli), kind));
    }

    /** Nanoseconds since the epoch have 19 digits, which a value parsed from JSON may not hold in compact form. */
    private static Consumer<Value> convertIntegers(ObjLongConsumer<Value> converter) {
        return value -> {
            if (value.kind() == Value.Kind.NUMBER) {
                converter.accept(
                        value,
                        value.isCompact() && value.scale() == 0
                                ? value.unscaled()
                                : value.number().longValue());
            }
        };
    }

    /** Other text, such as PostgreSQL's {@code infinity}, is kept. */
    private static Consumer<Value> convertIsoTimestamps() {
        IsoTimestampParser parser = new IsoTimestampParser(ZoneOffset.UTC);
        return value -> {
            if (value.kind() == Value.Kind.TEXT) {
                long millis = parser.parse(value.utf8().array(), value.utf8().size());
                if (millis != IsoTimestampParser.NO_MATCH) {
                    value.setTimestamp(millis, TimestampKind.INSTANT);
                }
            }
        };
    }
}
