package io.eventd.formats.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import io.eventd.core.Limits;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.formats.schema.Decimals;
import io.eventd.formats.schema.ScalarType;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;

/** A well-known message that is read as one number. */
final class WellKnownScalar implements ScalarType<ProtobufInput> {

    /** The slots of a frame are the message's fields, in the order of their declaration. */
    @FunctionalInterface
    interface Conversion {
        void convert(ProtobufInput input, int frame, Value out) throws IOException;
    }

    private final MessageLayout layout;
    private final Conversion conversion;

    WellKnownScalar(Descriptor descriptor, Conversion conversion) {
        this.layout = new MessageLayout(descriptor.getFields());
        this.conversion = conversion;
    }

    @Override
    public void read(ProtobufInput input, Value out) throws IOException {
        conversion.convert(input, input.openMessage(layout), out);
        input.closeMessage();
    }

    static void convertTimestamp(ProtobufInput input, int frame, Value out) throws IOException {
        long seconds = readBits(input, frame, 0);
        if (seconds != (seconds << 11) >> 11) {
            throw new IOException("a Timestamp has " + seconds + " seconds, which is out of range");
        }
        int nanos = (int) readBits(input, frame, 1);
        out.setTimestamp(seconds * 1000 + Math.floorDiv(nanos, 1_000_000), Value.TimestampKind.INSTANT);
    }

    /** Converts to milliseconds, with a fraction if there is one. */
    static void convertDuration(ProtobufInput input, int frame, Value out) {
        convertUnitsAndNanos(readBits(input, frame, 0), (int) readBits(input, frame, 1), 6, out);
    }

    /** Converts to milliseconds since midnight. */
    static void convertTimeOfDay(ProtobufInput input, int frame, Value out) {
        long seconds = 3600L * (int) readBits(input, frame, 0)
                + 60L * (int) readBits(input, frame, 1)
                + (int) readBits(input, frame, 2);
        convertUnitsAndNanos(seconds, (int) readBits(input, frame, 3), 6, out);
    }

    static void convertMoney(ProtobufInput input, int frame, Value out) {
        convertUnitsAndNanos(readBits(input, frame, 1), (int) readBits(input, frame, 2), 9, out);
    }

    /** A partial date, such as an anniversary without a year, is null. */
    static void convertDate(ProtobufInput input, int frame, Value out) throws IOException {
        int year = (int) readBits(input, frame, 0);
        int month = (int) readBits(input, frame, 1);
        int day = (int) readBits(input, frame, 2);
        if (year == 0 || month == 0 || day == 0) {
            out.setNull();
            return;
        }
        try {
            out.setDate(LocalDate.of(year, month, day).toEpochDay());
        } catch (DateTimeException | ArithmeticException e) {
            throw new IOException("the Date " + year + "-" + month + "-" + day + " does not exist", e);
        }
    }

    static void convertTextDecimal(ProtobufInput input, int frame, Value out) throws IOException {
        input.selectField(frame, 0);
        int length = input.getRangeEnd() - input.getRangeStart();
        if (length == 0) {
            out.setLong(0);
        } else if (!Numbers.parse(input.getBytes(), input.getRangeStart(), length, out)) {
            throw new IOException("a Decimal is not a number of at most " + Limits.MAX_NUMBER_DIGITS + " digits");
        }
    }

    static void convertBinaryDecimal(ProtobufInput input, int frame, Value out) {
        int scale = (int) readBits(input, frame, 2);
        input.selectField(frame, 0);
        Decimals.convertTwosComplement(input.getBytes(), input.getRangeStart(), input.getRangeEnd(), scale, out);
    }

    /** Sets {@code (units * 10^9 + nanos) / 10^scale}. */
    private static void convertUnitsAndNanos(long units, int nanos, int scale, Value out) {
        if (units != (int) units) {
            BigDecimal unscaled = BigDecimal.valueOf(units).movePointRight(9).add(BigDecimal.valueOf(nanos));
            out.setNumber(unscaled.movePointLeft(scale).stripTrailingZeros());
            return;
        }
        // Without trailing zeros, sums stay in the range of a long.
        long unscaled = units * 1_000_000_000 + nanos;
        for (; scale > 0 && unscaled % 10 == 0; scale--) {
            unscaled /= 10;
        }
        out.setCompact(unscaled, scale);
    }

    private static long readBits(ProtobufInput input, int frame, int slot) {
        input.selectField(frame, slot);
        return input.getBits();
    }
}
