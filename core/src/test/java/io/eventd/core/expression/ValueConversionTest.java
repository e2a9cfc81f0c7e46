package io.eventd.core.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests every operator that compares or converts values. The zone is +08:00, and _time is 2023-11-14T23:30Z. */
class ValueConversionTest {
    /** Each is true if {@code x} converts to true, and false if it converts to false. */
    private static final List<String> BOOLEAN_EXPRESSIONS = List.of(
            "x = true",
            "true = x",
            "x <> false",
            "x > false",
            "x between true and true",
            "x in (true)",
            "x not in (false)",
            "x is distinct from false",
            "case x when true then true else false end",
            "nullif(x, true) is null",
            "greatest(x, false)",
            "least(true, x)",
            "x is true",
            "x is not false",
            "not not x",
            "x and true",
            "x or false",
            "if(x, true, false)");

    private static final String EVENT = """
            {"ten": "2024-03-01T10:00:00Z", "half": "2024-03-01T10:00:00.5Z", "local": "2024-03-01 18:00",
             "micro": "2024-03-01T10:00:00.000001Z", "http": "Fri, 01 Mar 2024 10:00:00 GMT",
             "seconds": 1709287200, "csvSeconds": "1709287200", "sent": "2023-11-14T23:30:00.000999Z",
             "zip": "02134", "invalid": "2024-02-30", "f": "f",
             "items": [1, [2, 3], {"a": 4, "b": 5}, "x,]\\",", null], "empty": []}""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true | true
            1 | true
            1.0 | true
            "1" | true
            "t" | true
            "YES" | true
            "True" | true
            false | false
            0 | false
            "0" | false
            "F" | false
            "no" | false
            """)
    void convertsToBooleanInEveryOperator(String json, String expected) {
        assertBooleanExpressions(json, expected);
        assertThat(ExpressionRunner.evaluate("x::boolean", "{\"x\": " + json + "}"))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2", "-1", "0.5", "\"maybe\"", "\"\"", "\"\\u0011\"", "[true]"})
    void rejectsOtherValueBesideBoolean(String json) {
        assertBooleanExpressions(json, "bad-value");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            ten >= '2024-03-01 19:00:00'                       => false
            ten < half and ten < micro and micro <> ten        => true
            ten = local and local = http                       => true
            micro > '1 Mar 2024 18:00:00.0000005'              => true
            ten is distinct from local                         => false
            ten in ('x', '2024-03-01T11:00+01:00')             => true
            ten in ('x', half)                                 => false
            half between local and '2024-03-01 18:00:01'       => true
            case ten when half then 1 when http then 2 end     => 2
            nullif(ten, local)                                 => null
            greatest(half, ten, local)                         => '2024-03-01T10:00:00.5Z'
            least(half, http, missing)                         => 'Fri, 01 Mar 2024 10:00:00 GMT'
            _time = '2023-11-14T23:30:00Z' and _time = sent    => true
            _time <> '2023-11-15 07:30'                        => false
            _time in ('2023-11-15 07:30')                      => true
            _timestamp between '2023-11-15' and '2023-11-16'   => true
            _time + 1 > '2023-11-14T23:30:00Z'                 => true
            least(_time, '2020-01-01')                         => '2020-01-01'
            greatest(_time, '2020-01-01')                      => 1700004600000
            seconds = ten and csvSeconds > '2024-01-01'        => true
            ten < '1709287201' and ten > '1709287199'          => true
            _time > 'yesterday'                                => bad-value
            ten > 7                                            => bad-value
            ten = 7 or ten = f                                 => false
            invalid < ten and ten < '2025'                     => true
            greatest(zip, '999')                               => '02134'
            greatest(zip, '10001')                             => 10001
            least('0.50', zip)                                 => 0.5
            length(items)                                      => 5
            length(empty)                                      => 0
            length('[1,2]') + length(seconds)                  => 15
            try_cast(f as integer)                             => null
            missing = true                                     => null
            missing is distinct from true                      => true
            """)
    void evaluatesToExpectedValue(String expression, String expected) {
        assertThat(ExpressionRunner.evaluate(expression, EVENT)).isEqualTo(expected);
    }

    @Test
    void ordersAllDigitTimeFormatAsInstants() {
        var time = ExpressionRunner.parseTimeSettings("{field: t, format: ddMMyyyy}");

        assertThat(ExpressionRunner.evaluate("t < u", "{\"t\": \"31012024\", \"u\": \"01022024\"}", time))
                .isEqualTo("true");
    }

    @Test
    void rejectsAbbreviationAsConstantCondition() {
        assertThatThrownBy(() -> ExpressionRunner.evaluate("x = 'yes' or 'no'", "{}"))
                .hasMessageContaining("a condition is needed");
    }

    private static void assertBooleanExpressions(String json, String expected) {
        for (String expression : BOOLEAN_EXPRESSIONS) {
            assertThat(ExpressionRunner.evaluate(expression, "{\"x\": " + json + "}"))
                    .as(expression)
                    .isEqualTo(expected);
        }
    }
}
