package io.eventd.core.time;

import io.eventd.core.config.TimeSettings;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Converts a field value to epoch milliseconds within the years 1 to 9999. Not thread-safe. */
public final class EventTimeExtractor {
    private static final long MIN_EPOCH_MILLIS =
            Instant.parse("0001-01-01T00:00:00Z").toEpochMilli();
    private static final long MAX_EPOCH_MILLIS =
            Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();
    private static final long MIN_INFERRED_EPOCH_SECONDS =
            Instant.parse("1990-01-01T00:00:00Z").getEpochSecond();
    private static final long MAX_INFERRED_EPOCH_SECONDS =
            Instant.parse("2201-01-01T00:00:00Z").getEpochSecond();

    /** .NET ticks, which count 100 ns from the year 1, would otherwise be nanoseconds of the year 1990. */
    private static final long MIN_INFERRED_EPOCH_SECONDS_FOR_NANOS =
            Instant.parse("2001-01-01T00:00:00Z").getEpochSecond();

    private static final long SPREADSHEET_SERIAL_DATE_1990 = 32_874;
    private static final TimeUnit[] INFERRED_UNITS = {
        TimeUnit.MILLISECONDS, TimeUnit.SECONDS, TimeUnit.MICROSECONDS, TimeUnit.NANOSECONDS
    };

    private final TimeSettings settings;
    private final IsoTimestampParser isoParser;
    private final @Nullable PatternTimestampParser patternParser;
    private final Value number = new Value();
    private final Value factor = new Value();

    public EventTimeExtractor(TimeSettings settings) {
        this.settings = settings;
        isoParser = new IsoTimestampParser(settings.zone());
        patternParser = settings.format() == null ? null : new PatternTimestampParser(settings.format());
    }

    /** Returns the Kafka record {@code timestamp} as the event time, for a source without {@code time.field}. */
    public long validateRecordTimestamp(long timestamp) {
        if (timestamp < 0 || timestamp > MAX_EPOCH_MILLIS) {
            throw new RejectedException(
                    RejectionReason.NO_TIME, "the record has no valid Kafka timestamp; set time.field");
        }
        return timestamp;
    }

    /** Throws a {@link RejectedException} if {@code value} is not a valid timestamp. */
    public long extractEventTime(Value value) {
        if (value.isNull()) {
            throw new RejectedException(
                    RejectionReason.NO_TIME, "the time field " + settings.field() + " is missing or null");
        }
        long millis;
        if (value.timestampKind() != Value.TimestampKind.NONE) {
            millis = convertSchemaTimestamp(value);
        } else if (value.kind() == Value.Kind.NUMBER && patternParser == null) {
            millis = convertEpochNumber(value);
        } else {
            millis = parseTimestamp(value);
        }
        if (!isInRange(millis)) {
            throw createNoTimeError(
                    value, "is outside the years 1 to 9999" + (settings.unit() == null ? "" : "; check time.unit"));
        }
        return millis;
    }

    public static boolean isInRange(long epochMillis) {
        return epochMillis >= MIN_EPOCH_MILLIS && epochMillis <= MAX_EPOCH_MILLIS;
    }

    static boolean isInRange(Instant time) {
        return time.getEpochSecond() >= MIN_EPOCH_MILLIS / 1000 && time.getEpochSecond() <= MAX_EPOCH_MILLIS / 1000;
    }

    private long convertSchemaTimestamp(Value value) {
        long millis = value.unscaled();
        if (value.timestampKind() == Value.TimestampKind.INSTANT || !isInRange(millis)) {
            return millis;
        }
        return Instant.ofEpochMilli(millis)
                .atZone(ZoneOffset.UTC)
                .withZoneSameLocal(settings.zone())
                .toInstant()
                .toEpochMilli();
    }

    private long parseTimestamp(Value value) {
        if (patternParser == null && value.kind() == Value.Kind.TEXT) {
            long millis = isoParser.parse(value.utf8().array(), value.utf8().size());
            if (millis != IsoTimestampParser.NO_MATCH) {
                return millis;
            }
            if (Numbers.coerce(value, number)) {
                return convertEpochNumber(number);
            }
        }
        String text = ValueText.of(value).strip();
        try {
            Instant time = patternParser == null
                    ? LenientTimestampParser.parse(text, settings.zone())
                    : patternParser.parse(text, settings.zone());
            return time.toEpochMilli();
        } catch (TimestampParseException e) {
            throw createNoTimeError(value, e.getProblem());
        } catch (DateTimeException | ArithmeticException e) {
            throw createNoTimeError(
                    value,
                    patternParser == null
                            ? "has a date, time or zone that does not exist"
                            : "does not match time.format " + settings.format()
                                    + patternParser.suggestSwappedPattern(text));
        }
    }

    private long convertEpochNumber(Value value) {
        TimeUnit configuredUnit = settings.unit();
        if (configuredUnit != null) {
            return toMillis(value, configuredUnit);
        }
        for (TimeUnit unit : INFERRED_UNITS) {
            long millis = toMillis(value, unit);
            long minSeconds =
                    unit == TimeUnit.NANOSECONDS ? MIN_INFERRED_EPOCH_SECONDS_FOR_NANOS : MIN_INFERRED_EPOCH_SECONDS;
            if (millis >= minSeconds * 1000 && millis < MAX_INFERRED_EPOCH_SECONDS * 1000) {
                return millis;
            }
        }
        long integerPart = toMillis(value, TimeUnit.MILLISECONDS);
        String alternativeRemedy =
                integerPart > SPREADSHEET_SERIAL_DATE_1990 && integerPart < 2 * SPREADSHEET_SERIAL_DATE_1990
                        ? "save it as a date if it is a spreadsheet's day number"
                        : "time.format if its digits are a formatted date";
        throw createNoTimeError(
                value,
                "is not between 1990 (2001 for ns) and 2200 in any unit; set time.unit, or " + alternativeRemedy);
    }

    /** Rounds down, and saturates on overflow. */
    private long toMillis(Value value, TimeUnit unit) {
        if (value.isCompact() && value.scale() == 0 && value.unscaled() >= 0) {
            return unit.toMillis(value.unscaled());
        }
        factor.setCompact(unit.toNanos(1), 6);
        Numbers.round(Numbers.multiply(value, factor, factor), 0, RoundingMode.FLOOR, factor);
        return factor.isCompact() ? factor.unscaled() : Long.MAX_VALUE;
    }

    private RejectedException createNoTimeError(Value value, String problem) {
        return new RejectedException(
                RejectionReason.NO_TIME,
                "the time " + ValueText.describe(value) + " in " + settings.field() + " " + problem);
    }
}
