package io.eventd.core.expression;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionTest {
    private static final String EVENT = """
            {"n": 7, "half": 2.5, "nine": "9", "ten": "10", "code": "200", "ok": "OK", "yes": "TRUE", "on": true,
             "none": null, "url": "/api/v1/users/42", "city": "Zürich😀", "order id": 5, "@t": "2024-03-09T23:59:00Z",
             "a": {"b": [{"c": 1}, {"c": 2}], "x-y": 3}, "big": 1e99}""";

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            0.1 + 0.2 + 0.3                            => 0.6
            1 + n * 2 - -3                             => 18
            n / 2                                      => 3.5
            2 / 3                                      => 0.6666666666666667
            n / 0                                      => null
            -n % 4                                     => -3
            9223372036854775807 + n                    => 9223372036854775814
            nine + ten                                 => 19
            ok + 1                                     => bad-value
            on + 1                                     => bad-value
            missing + 1                                => null
            big * big * big * big * big * big          => too-large
            round(half) || round(-half)                => '3-3'
            round(1234.567, 2) + round(n * 150, -2)    => 2334.57
            round(half, big) + round(half, -big)       => 2.5
            floor(-half) || ceil(-half) || trunc(half) => '-3-22'
            abs(-n) * sign(-half)                      => -7
            code = 200                                 => true
            ok = 200                                   => false
            ok != 200                                  => true
            n == '7.0'                                 => true
            code = '200.0'                             => false
            nine < ten                                 => true
            ten >= '9'                                 => true
            ok > ten                                   => true
            '2024-06-01' < '2025'                      => true
            city > 'Zz'                                => true
            ok > 100                                   => bad-value
            a > 1                                      => bad-value
            yes = true and yes                         => true
            not ok                                     => bad-value
            none = 1                                   => null
            none = 1 or on                             => true
            none = 1 and on                            => null
            not (none = 1 and not on)                  => true
            n = 8 and ok > 1                           => false
            none is null and missing IS NULL           => true
            (none > 1) is not true                     => true
            none is distinct from n                    => true
            none is not distinct from missing          => true
            code in (404, 200) and n in ('7', 'x')     => true
            ok in ('OK', 'FINE') and n = 7             => true
            ok not in ('ok', null)                     => null
            n between 7 and ten                        => true
            n not between 8 and none                   => true
            url like '/api/%/4_'                       => true
            city like 'Z_rich_'                        => true
            ok like 'ok'                               => false
            city ilike 'zÜ%'                           => true
            '5%' like '_!%' escape '!'                 => true
            '5x' like '_!%' escape '!'                 => false
            '5%' like '_!%' escape '!' and on          => true
            case when n > 9 then 'a' when on then 'b' end => 'b'
            case code when 404 then 1 when 200 then 2 end => 2
            case none when null then 1 else 0 end      => 0
            if(none, 1, 2) + coalesce(none, n, ok + 1) => 9
            nullif(code, 200)                          => null
            greatest(nine, ten, none) + least(n, half) => 12.5
            try(ok + 1)                                => null
            try_cast(ok as int)                        => null
            cast(half as int) + cast(on as int)        => 3
            cast('1.005' as decimal(10, 2))            => 1.01
            n::text                                    => '7'
            cast(n as boolean)                         => true
            ok || none                                 => null
            concat(ok, none, half, on)                 => 'OK2.5true'
            'it''s a\\'                                => 'it's a\\'
            upper(city) || lower(ok)                   => 'ZÜRICH😀ok'
            length(city)                               => 7
            trim(' a b ')                              => 'a b'
            substring(city, 2, 2) || substr(city, -1)  => 'ür😀'
            substring(ok from 2 for 5)                 => 'K'
            substring(ok, big) || substring(ok, 1, -1) => ''
            replace(url, '/', '::')                    => '::api::v1::users::42'
            replace(ok, '', 'x')                       => 'OK'
            split_part(url, '/', 3)                    => 'v1'
            split_part(url, '/', -1)                   => '42'
            split_part(url, '/', 9)                    => ''
            regexp_replace(url, '/\\d+', '/:id')       => '/api/v1/users/:id'
            regexp_replace(ok, '(.)(.)', '$2\\1\\$')   => 'KO$'
            regexp_replace(city, 'x*', '-')            => '-Z-ü-r-i-c-h-😀-'
            regexp_extract(url, 'v(\\d)')              => '1'
            regexp_extract(url, 'x')                   => null
            regexp_like(url, '(?i)USERS')              => true
            regexp_like(ok, '(?:a?){1000}')            => true
            hour(_time) || ':' || minute(_time)        => '7:30'
            year(@t) || month(@t) || day(@t)           => '2024310'
            dayofweek(@t) + extract(hour from @t)      => 8
            epoch_ms(1700000000) - _timestamp          => -4600000
            hour(ok)                                   => bad-value
            _topic || _key                             => 'ordersk1'
            a.b[1].c + a['x-y'] + a."x-y"              => 8
            "order id" + `order id`                    => 10
            "OK" is null and N is null                 => true
            n /* seven */ + 1 -- eight                 => 8
            """)
    void evaluatesToExpectedValue(String expression, String expected) {
        assertThat(ExpressionRunner.evaluate(expression, EVENT)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "type",
                "user",
                "key",
                "value",
                "hour",
                "timestamp",
                "year",
                "interval",
                "window",
                "sample",
                "final",
                "end",
                "from",
                "order",
                "select",
                "filter",
                "count",
                "cast",
                "case",
                "distinct",
                "in",
                "left",
                "p0",
                "省份"
            })
    void sqlKeywordsAreValidUnquotedFieldNames(String name) {
        assertThat(ExpressionRunner.evaluate("abs(X) * X = 9".replace("X", name), "{\"" + name + "\": 3}"))
                .isEqualTo("true");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            x = 1 adn y = 2              => did not expect adn; did you mean and?
            order id = 1                 => double quotes
            x = 1 2                      => did not expect 2
            x = 'a                       => ' is never closed
            (x = 1                       => ( is never closed
            case when x then 1           => no end
            x = 1 && y                   => write and
            x = null                     => write is null
            x in 1                       => in takes a list
            x in ['a']                   => a list is in
            lowr(x)                      => did you mean lower?
            now() - x                    => _timestamp
            round(x, 1, 2)               => round takes 1 to 2 arguments, not 3
            sum(x) > 1                   => belongs in values
            abs(x) filter (where y)      => only an aggregate takes a filter
            abs(distinct x)              => only count and sum take distinct
            abs(*)                       => abs takes 1 argument, not 0
            x = 1 or 2                   => a condition is needed
            x = 'A' or 'B'               => a condition is needed
            x + abs('a')                 => which is not a number
            x like y                     => must be a constant
            mod(a, b) filter (where x)   => only an aggregate takes a filter
            mod(a)                       => % takes 2 arguments, not 1
            x = 1)                       => a ) has no matching (
            x +                          => the expression is incomplete
            -- nothing                   => the expression is empty
            a = b = c                    => did not expect =
            x not = 1                    => did not expect =
            - - x                        => did not expect -
            x + *                        => only in count(*)
            (a, b)                       => did not expect ,
            concat(a ' ' b)              => did not expect ' '
            cast(x as decimal(10 and 2)) => did not expect and
            a."b                         => " is never closed
            x \u2013 1                   => a minus is a plain hyphen
            regexp_like(x, '(a?b?c?){1000}') => repeats too much
            regexp_like(x, '(?=a)')      => not RE2 syntax
            regexp_like(x, '((a{999}){999}){999}') => repeats too much
            regexp_replace(x, 'a', '$1') => no group 1
            cast(x as integr)            => did you mean integer?
            1e100                        => at most 100 digits
            """)
    void rejectsInvalidExpression(String expression, String message) {
        assertThatThrownBy(() -> ExpressionRunner.evaluate(expression, "{}"))
                .isInstanceOf(ExpressionException.class)
                .hasMessageContaining(message);
    }

    @Test
    void acceptsLongChainsAndRejectsDeepNesting() {
        String list =
                IntStream.range(0, 3000).mapToObj(i -> "n = " + (3006 - i)).collect(joining(" or "));
        assertThat(ExpressionRunner.evaluate(list, EVENT)).isEqualTo("true");
        for (String deep : new String[] {
            "(".repeat(999) + "n" + ")".repeat(999), "not ".repeat(9999) + "n", "n" + "+1".repeat(9999)
        }) {
            assertThatThrownBy(() -> ExpressionRunner.evaluate(deep, EVENT)).hasMessageContaining("deep");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a (+) = b",
                "abs(a)(b)",
                "abs(a for b)",
                "abs(a escape b)",
                "try(a = b ilike c)",
                "coalesce(a 'x' 1)"
            })
    void rejectsSyntaxOfOtherDialects(String expression) {
        assertThatThrownBy(() -> Expression.parse(expression))
                .isInstanceOf(ExpressionException.class)
                .hasMessageStartingWith("did not expect");
    }

    @Test
    void limitsOnDepthNestingAndLengthAreInclusive() {
        assertThat(ExpressionRunner.evaluate("n" + "+1".repeat(199), EVENT)).isEqualTo("206");
        assertThat(ExpressionRunner.evaluate("try_cast(n" + "+1".repeat(198) + " as int)", EVENT))
                .isEqualTo("205");
        assertThatThrownBy(() -> Expression.parse("n" + "+1".repeat(200))).hasMessageContaining("at most 200 deep");
        assertThatThrownBy(() -> Expression.parse("(n" + "+1".repeat(199) + ")"))
                .hasMessageContaining("at most 200 deep");

        assertThat(ExpressionRunner.evaluate("(".repeat(32) + "n" + ")".repeat(32), EVENT))
                .isEqualTo("7");
        assertThatThrownBy(() -> Expression.parse("(".repeat(33) + "n" + ")".repeat(33)))
                .hasMessageContaining("at most 32 deep");

        assertThat(ExpressionRunner.evaluate("not on" + " or on".repeat(9999), EVENT))
                .isEqualTo("true");
        assertThatThrownBy(() -> Expression.parse("on" + " or on".repeat(10_000)))
                .hasMessageContaining("at most 20000 words");
    }

    @Test
    void evaluationTimeAndMemoryAreBounded() {
        String event = "{\"s\": \"" + "a".repeat(1 << 20) + "\", \"sharp\": \"" + "ß".repeat(1 << 20) + "\"}";
        assertThat(ExpressionRunner.evaluate("s like '%a%a%a%a%a%a%b'", event)).isEqualTo("false");
        assertThat(ExpressionRunner.evaluate("length(upper(sharp))", event)).isEqualTo("1048576");
        assertThat(ExpressionRunner.evaluate("replace(s, 'a', s)", event)).isEqualTo("too-large");
        assertThat(ExpressionRunner.evaluate("regexp_replace(s, 'a*b|a', '')", event))
                .isEqualTo("too-large");
        assertThat(ExpressionRunner.evaluate("regexp_like(substring(s, 1, 9999), '(a+)+b')", event))
                .isEqualTo("false");
    }

    @Test
    void formattingAndSynonymsDoNotChangeParsedExpression() {
        assertThat(Expression.parse("((\"a\"!=1.50)) AND SUBSTR(b,1)==c"))
                .isEqualTo(Expression.parse("a <> 1.5 and substring(b, 1) = c"));
        assertThat(Expression.parse("a.b").canonical())
                .isNotEqualTo(Expression.parse("\"a.b\"").canonical());
    }
}
