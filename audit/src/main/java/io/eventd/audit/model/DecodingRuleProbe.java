package io.eventd.audit.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Detects the records that eventd 0.1 may have decoded differently. It may report a record that both versions decode
 * alike.
 */
final class DecodingRuleProbe {
    /** Version 0.1 took epoch numbers from 1990 up to this time for nanoseconds. */
    static final Instant END_OF_REJECTED_NANOS = Instant.parse("2001-01-01T00:00:00Z");

    private static final Value MIN_REJECTED_NANOS = toEpochNanos(Instant.parse("1990-01-01T00:00:00Z"));
    private static final Value MAX_REJECTED_NANOS = toEpochNanos(END_OF_REJECTED_NANOS);
    private static final Pattern NON_FINITE_NUMBER = Pattern.compile("[:,\\[]\\s*+[-+]?(NaN|Infinity|INF)");
    private static final Pattern UTC_LITERAL = Pattern.compile("(?i)(Z|UTC|GMT)']?$");

    private final boolean isJson;
    private final boolean ignoredUtcLiteral;
    private final int fieldCount;
    private final List<String> dottedNames = new ArrayList<>();
    private final Value number = new Value();

    DecodingRuleProbe(SourceConfig source, List<FieldPath> fields) {
        TimeSettings time = source.time();
        isJson = source.format() instanceof SourceConfig.Format.Json;
        ignoredUtcLiteral = time.format() != null
                && UTC_LITERAL.matcher(time.format()).find()
                && !time.zone().normalized().equals(ZoneOffset.UTC);
        fieldCount = fields.size();
        for (FieldPath field : fields) {
            for (int end = 2; end <= field.segments().size(); end++) {
                List<FieldPath.Segment> pair = field.segments().subList(end - 2, end);
                if (pair.stream().allMatch(FieldPath.Name.class::isInstance)) {
                    dottedNames.add(new FieldPath(pair).toString());
                }
            }
        }
    }

    /** Returns how much later than its current event time version 0.1 may have dated a record. */
    long getMaxTimeShiftMillis() {
        return ignoredUtcLiteral
                ? Duration.ofSeconds(ZoneOffset.MAX.getTotalSeconds()).toMillis()
                : 0;
    }

    /** @param event decoded from {@code record} */
    boolean mayDiffer(byte[] record, Event event) {
        return ignoredUtcLiteral || hasRejectedNanos(event) || (isJson && usesNewJsonSyntax(new String(record, UTF_8)));
    }

    boolean hasRejectedNanos(Event event) {
        for (int fieldIndex = 0; fieldIndex < fieldCount; fieldIndex++) {
            if (Numbers.coerce(event.getField(fieldIndex), number)
                    && Numbers.compare(number, MIN_REJECTED_NANOS) >= 0
                    && Numbers.compare(number, MAX_REJECTED_NANOS) < 0) {
                return true;
            }
        }
        return false;
    }

    private boolean usesNewJsonSyntax(String json) {
        return NON_FINITE_NUMBER.matcher(json).find() || dottedNames.stream().anyMatch(json::contains);
    }

    private static Value toEpochNanos(Instant time) {
        return new Value().setLong(Duration.between(Instant.EPOCH, time).toNanos());
    }
}
