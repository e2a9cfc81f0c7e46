package io.eventd.core.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.config.TimeSettings;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EventTimeExtractorTest {
    private static final ZoneId SHANGHAI = ZoneId.of("Asia/Shanghai");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1704164640",
                "1704164640000",
                "1704164640000999",
                "1704164640000999999",
                "1704164640.0009",
                "1.70416464e12",
                "2024-01-02T03:04:00Z",
                "2024-01-02t03:04z",
                "2024-01-02 11:04",
                " 2024-01-02  11:04:00 ",
                "2024/1/2 11:04",
                "2024-01-02T11:04:00.000999+08:00",
                "2024-01-02 11:04:00,000 +0800",
                "2024-01-01T22:04-05",
                "2024-01-02 8:34 GMT+5:30",
                "2024-01-02 03:04:00 UTC",
                "2024-01-02 03:04:00 +0000 UTC",
                "2024-01-02T04:04+01:00[Europe/Paris]",
                "2024-01-02T03:04Z[UTC]",
                "2024-01-02 04:04 Europe/Paris",
                "20240102T030400Z",
                "2024-W01-2T03:04Z",
                "2024-002T11:04",
                "02.01.2024 11:04",
                "2024年1月2日 11:04",
                "2-Jan-2024 11:04",
                "Tue, 02 Jan 2024 03:04:00 GMT",
                "02/Jan/2024:03:04:00 +0000",
                "January 2nd, 2024 at 11:04\u202Fam",
                "Jan 1, 2024, 10:04 PM -05:00",
                "Tue Jan  2 03:04:00 UTC 2024",
                "Tue Jan 2 11:04:00 2024",
                "Tue Jan 02 2024 04:04:00 GMT+0100 (Central European Time)"
            })
    void parsesEachNotationToSameInstant(String text) {
        assertThat(extractTime(text, null, null)).isEqualTo("2024-01-02T03:04:00Z");
        Value value = new Value().setText(text);
        Instant compared = new TimestampTextParser(new TimestampSyntax(SHANGHAI, null)).parse(value);
        assertThat(compared == null ? null : compared.truncatedTo(ChronoUnit.MILLIS))
                .as("the instant in a comparison")
                .isEqualTo(Numbers.coerce(value) ? null : Instant.parse("2024-01-02T03:04:00Z"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2024-01-02 | | | 2024-01-01T16:00:00Z
            2024-01-01T24:00:00Z | | | 2024-01-02T00:00:00Z
            2016-12-31T23:59:60Z | | | 2016-12-31T23:59:59Z
            2024-01-02 12:05 AM | | | 2024-01-01T16:05:00Z
            1704164640.25 | | | 2024-01-02T03:04:00.250Z
            42 | SECONDS | | 1970-01-01T00:00:42Z
            -1 | MICROSECONDS | | 1969-12-31T23:59:59.999Z
            01/02/2024 | | dd/MM/yyyy | 2024-01-31T16:00:00Z
            1/2/2024 3:04 pm | | M/d/yyyy h:mm a | 2024-01-02T07:04:00Z
            20240102110400 | | yyyyMMddHHmmss | 2024-01-02T03:04:00Z
            02 JAN 24 03:04 +0000 | | dd MMM uu HH:mm Z | 2024-01-02T03:04:00Z
            2024-01-02T03:04:00Z | | yyyy-MM-dd'T'HH:mm:ss'Z' | 2024-01-02T03:04:00Z
            2024-01-02 03:04 GMT | | yyyy-MM-dd HH:mm' GMT' | 2024-01-02T03:04:00Z
            2024-01-02 03:04z | | yyyy-MM-dd HH:mm['Z'] | 2024-01-02T03:04:00Z
            2024-01-02 11:04 | | yyyy-MM-dd HH:mm['Z'] | 2024-01-02T03:04:00Z
            978307200000000000 | | | 2001-01-01T00:00:00Z
            638397614400000000 | | | set time.unit
            638397614400000000 | NANOSECONDS | | 1990-03-25
            42 | | | set time.unit
            45306.5 | | | spreadsheet's day number
            1704164640000 | SECONDS | | check time.unit
            1e99 | NANOSECONDS | | outside the years
            01/02/2024 10:00 | | | day or the month first; specify which with time.format
            15/02/2024 | | | day or the month first
            2024-01-02 10:00 CST | | | CST, which is an ambiguous zone name
            2023-02-29 | | | does not exist
            2024-01-02T25:00 | | | does not exist
            30/02/2024 | | dd/MM/yyyy | does not match time.format
            25/02/2024 | | MM/dd/yyyy | but matches dd/MM/yyyy
            2024-01-02 03:04 | | yyyy-MM-dd hh:mm | no complete date and time
            2024-01-02-05 | | | describe it with time.format
            yesterday | | | describe it with time.format
            """)
    void appliesUnitAndFormatOrRejectsWithRemedy(String text, TimeUnit unit, String format, String expected) {
        assertThat(extractTime(text, unit, format)).contains(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"YYYY-MM-dd", "yyyy-MM-dd hh:mm", "yyyy-mm-dd", "HH:mm"})
    void rejectsPatternWithoutCompleteDateAndTime(String pattern) {
        assertThatThrownBy(() -> PatternTimestampParser.validatePattern(pattern))
                .hasMessageContaining("yyyy for the year");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ORDER",
                "user-12345",
                "/api/2024/01/02",
                "192.168.10.20",
                "10.20.30.40",
                "4111-1111-1111-1111",
                "550e8400-e29b-41d4-a716-446655440000",
                "mary@example.com",
                "1704164640"
            })
    void prefilterRejectsOrdinaryText(String text) {
        assertThat(TimestampPrefilter.accepts(new Value().setText(text).utf8())).isFalse();
    }

    @Property(tries = 30, seed = "1")
    void matchesJavaTimeAroundOffsetTransitions(@ForAll long seed) {
        Random random = new Random(seed);
        for (String name : List.of("Europe/Berlin", "Australia/Lord_Howe", "America/Sao_Paulo", "Pacific/Apia")) {
            ZoneId zone = ZoneId.of(name);
            EventTimeExtractor extractor = new EventTimeExtractor(new TimeSettings("t", null, null, zone, 0, 0, 0));
            LocalDateTime transition = zone.getRules()
                    .nextTransition(Instant.ofEpochSecond(random.nextInt(1_400_000_000)))
                    .getDateTimeBefore();
            for (int i = 0; i < 100; i++) {
                LocalDateTime local = transition
                        .plusMinutes(15L * (random.nextInt(21) - 10))
                        .plusNanos(random.nextInt(3) * 1_000_000L - 1_000_000);
                assertThat(extractor.extractEventTime(new Value().setText(local.toString())))
                        .as("%s %s", local, zone)
                        .isEqualTo(local.atZone(zone).toInstant().toEpochMilli());
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"INSTANT, 1704164640", "LOCAL, 1675364640"})
    void readsSchemaTimestampAsMillisDespiteUnit(Value.TimestampKind kind, long expectedMillis) {
        var extractor = new EventTimeExtractor(new TimeSettings("t", TimeUnit.SECONDS, null, SHANGHAI, 0, 0, 0));
        Value value = new Value().set(new Value().setTimestamp(1_704_164_640, kind));

        assertThat(extractor.extractEventTime(value)).isEqualTo(expectedMillis);
        assertThat(extractor.extractEventTime(value.setLong(5))).isEqualTo(5000);
    }

    /** Also asserts that a number gives the same result as its quoted form. */
    private static String extractTime(String text, TimeUnit unit, String format) {
        EventTimeExtractor extractor = new EventTimeExtractor(new TimeSettings("t", unit, format, SHANGHAI, 0, 0, 0));
        Value value = new Value().setText(text);
        try {
            long millis = extractor.extractEventTime(value);
            Numbers.coerce(value);
            assertThat(extractor.extractEventTime(value)).isEqualTo(millis);
            return Instant.ofEpochMilli(millis).toString();
        } catch (RejectedException e) {
            assertThat(e.reason()).isEqualTo(RejectionReason.NO_TIME);
            return e.detail();
        }
    }
}
