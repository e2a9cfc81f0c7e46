package io.eventd.core.time;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.value.Value;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * Parses a value that may or may not be a timestamp, to the nanosecond. Other text is ruled out from its first bytes,
 * without allocation. Not thread-safe.
 */
public final class TimestampTextParser {
    private final ZoneId zone;
    private final IsoTimestampParser isoParser;
    private final @Nullable PatternTimestampParser patternParser;

    /** The same text is often parsed repeatedly, such as a current maximum or the subject of {@code in}. */
    private final Value cachedText = new Value();

    private @Nullable Instant cachedInstant;

    public TimestampTextParser(TimestampSyntax syntax) {
        zone = syntax.zone();
        isoParser = new IsoTimestampParser(zone);
        patternParser = syntax.format() == null ? null : new PatternTimestampParser(syntax.format());
    }

    /** Returns null unless {@code value} is the text of a time in the years 1 to 9999. An epoch number is not. */
    public @Nullable Instant parse(Value value) {
        if (value.kind() != Value.Kind.TEXT || (patternParser == null && !TimestampPrefilter.accepts(value.utf8()))) {
            return null;
        }
        if (cachedText.isNull() || !cachedText.utf8().equals(value.utf8())) {
            Instant instant = parseText(value);
            cachedInstant = instant != null && EventTimeExtractor.isInRange(instant) ? instant : null;
            cachedText.set(value);
        }
        return cachedInstant;
    }

    /** Returns true if the first three bytes show that {@code value} is text, and neither a timestamp nor a number. */
    public boolean isPlainWord(Value value) {
        return value.kind() == Value.Kind.TEXT
                && patternParser == null
                && TimestampPrefilter.startsWithOtherWord(value.utf8());
    }

    private @Nullable Instant parseText(Value value) {
        try {
            Instant formatted = patternParser == null
                    ? null
                    : patternParser.parseIfMatching(value.text().strip(), zone);
            return formatted != null ? formatted : parseStandardNotation(value);
        } catch (TimestampParseException | DateTimeException e) {
            return null;
        }
    }

    private @Nullable Instant parseStandardNotation(Value value) {
        ByteWriter text = value.utf8();
        long millis = isoParser.parse(text.array(), text.size());
        if (millis != IsoTimestampParser.NO_MATCH) {
            return Instant.ofEpochMilli(millis)
                    .plusNanos(IsoTimestampParser.parseNanoOfMilli(text.array(), text.size()));
        }
        return TimestampPrefilter.accepts(text) ? LenientTimestampParser.parse(value.text(), zone) : null;
    }
}
