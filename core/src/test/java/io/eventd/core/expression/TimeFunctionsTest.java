package io.eventd.core.expression;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.Event;
import io.eventd.core.time.EventTimeExtractor;
import io.eventd.core.value.Value;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In Berlin, 2024-03-31 has 23 hours, and 2024-10-27 has the hour from 02:00 twice. */
class TimeFunctionsTest {
    private static final TimeSettings BERLIN = ExpressionRunner.parseTimeSettings("{zone: Europe/Berlin}");

    private static final String EVENT = """
            {"noon": "2024-03-30 12:00", "repeated": "2024-10-27T02:30+01:00", "seconds": 1711796400,
             "csvSeconds": "1711796400", "birth": "1970-01-20", "badZone": "Mars/Olympus", "huge": 1e30}""";

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            noon + interval '1' day = '2024-03-31 12:00'                           => true
            noon + interval '24' hour = '2024-03-31 13:00'                         => true
            timestampadd(day, 1, noon, 'UTC') = '2024-03-31 13:00'                 => true
            timestampdiff(day, noon, '2024-03-31 12:00')                           => 1
            timestampdiff(day, noon, '2024-03-31 12:00', 'UTC')                    => 0
            timestampdiff(hour, noon, '2024-03-31 12:00')                          => 23
            date_trunc('hour', repeated) = '2024-10-27T02:00+01:00'                => true
            date_trunc('day', repeated) = '2024-10-27T00:00+02:00'                 => true
            date_trunc('day', '2018-11-04T15:00Z', 'America/Sao_Paulo') = '2018-11-04T03:00Z' => true
            noon::timestamp = seconds and noon::timestamp = csvSeconds             => true
            seconds > noon - interval '1' second                                   => true
            seconds between noon::date and noon::date + interval '1' day           => true
            noon::date > 0                                                         => true
            year(birth::date) || year(birth + interval '1' day)                    => '19701970'
            birth::date < '1971-01-01'                                             => true
            hour(noon, missing)                                                    => null
            missing + interval '1' day                                             => null
            hour(noon, badZone)                                                    => bad-value
            noon + interval '8000' year                                            => bad-value
            timestampadd(second, huge, noon)                                       => bad-value
            timestampadd(month, 1e12, noon)                                        => bad-value
            timestampadd(month, 0.5, noon)                                         => bad-value
            """)
    void evaluatesToExpectedValue(String expression, String expected) {
        assertThat(ExpressionRunner.evaluate(expression, EVENT, BERLIN)).isEqualTo(expected);
    }

    @Test
    void computedTimeIgnoresUnitAndFormatOfTimeField() {
        TimeSettings time = ExpressionRunner.parseTimeSettings("{field: t, unit: s}");
        Value computed = new ExpressionCompiler(new EventScope(), time)
                .compile(Expression.parse("date '1970-01-02'"))
                .evaluate(new Event(0));

        assertThat(new EventTimeExtractor(time).extractEventTime(computed)).isEqualTo(86_400_000);
    }

    @Test
    void formatOfTimeFieldAppliesToItsMaximum() {
        TimeSettings time = ExpressionRunner.parseTimeSettings("{field: t, format: dd/MM/yyyy}");

        assertThat(TimeFunctions.resolveTimeSettings(Expression.parse("max(t)"), time))
                .isEqualTo(time);
    }

    /** There are more zone names than the cache holds, and consecutive events often share a second. */
    @Test
    void cachedResultsMatchJavaTime() {
        CompiledExpression compiled = new ExpressionCompiler(new EventScope(), BERLIN)
                .compile(Expression.parse("hour(t, zone) * 60 + minute(t, zone)"));
        Random random = new Random(1);
        Event event = new Event(2);
        for (int i = 0; i < 3000; i++) {
            long millis = 1_711_796_400_000L + random.nextInt(2000);
            String zone = "%s%02d:%02d".formatted(i % 2 == 0 ? "+" : "-", random.nextInt(18), random.nextInt(60));
            event.getField(0).setLong(millis);
            event.getField(1).setText(zone);
            ZonedDateTime expected = Instant.ofEpochMilli(millis).atZone(ZoneId.of(zone));

            assertThat(compiled.evaluate(event).unscaled()).isEqualTo(expected.getHour() * 60L + expected.getMinute());
        }
    }

    @Test
    void extremaDoNotDependOnArgumentOrder() {
        String event = """
                {"epoch": 1735689600, "timestamp": "2024-03-01", "text": "2024-06", "millis": 1600000000000}""";
        for (String arguments : List.of(
                "epoch, timestamp, text, millis",
                "epoch, text, timestamp, millis",
                "timestamp, epoch, millis, text",
                "text, millis, timestamp, epoch",
                "millis, epoch, text, timestamp")) {
            assertThat(ExpressionRunner.evaluate("greatest(" + arguments + ")", event))
                    .as(arguments)
                    .isEqualTo("1735689600");
            assertThat(ExpressionRunner.evaluate("least(" + arguments + ")", event))
                    .as(arguments)
                    .isEqualTo("1600000000000");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            sum(x) filter (where hour(t) > 8)                   => true
            t::date                                             => true
            t - interval '1' day                                => true
            timestampdiff(month, a, b)                          => true
            hour(t, 'UTC') + timestampdiff(hour, a, b)          => false
            date_trunc('minute', t + interval '24' hour)        => false
            extract(epoch from t) + extract(dow from t, zone)   => false
            """)
    void findsUseOfDefaultZone(String expression, boolean expected) {
        assertThat(DefaultZoneUse.usesDefaultZone(expression)).isEqualTo(expected);
    }
}
