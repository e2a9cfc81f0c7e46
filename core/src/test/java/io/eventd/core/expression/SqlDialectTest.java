package io.eventd.core.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.aggregate.AggregateFunctions;
import io.eventd.core.config.TimeSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Common forms of Flink SQL, ksqlDB and PostgreSQL. Each works, or its error names the equivalent. */
class SqlDialectTest {
    private static final TimeSettings UTC = ExpressionRunner.parseTimeSettings("{zone: UTC}");

    /** {@code t} is a Sunday, and {@code seconds} is 90 minutes later. */
    private static final String EVENT = """
            {"t": "2024-03-10T14:35:20.250Z", "seconds": 1710086720, "tz": "Asia/Kolkata", "n": 3, "s": "Zürich-Süd",
             "local": "10/03/2024 09:00", "tags": ["a", 7, null, ["b"]], "doc": {"a": [1, {"b-c": "x"}]},
             "body": "{\\"a\\": [true, 2.5]}"}""";

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            date_trunc('hour', t) = '2024-03-10 14:00'                       => true
            DATE_TRUNC('Week', t) = date '2024-03-04'                        => true
            date_trunc(quarter, t) = '2024-01-01'                            => true
            date_trunc('day', t, tz) = '2024-03-09 18:30'                    => true
            floor(t to minute) = timestamp '2024-03-10 14:35:00'             => true
            date_format(t, 'yyyy-MM-dd HH:mm:ss.SSS')                        => '2024-03-10 14:35:20.250'
            date_format(t, 'EEE h a', 'America/New_York')                    => 'Sun 10 AM'
            date_format('2021-01-03', 'YYYY-''W''ww')                        => '2020-W53'
            date_format('2024-09-01', 'MMM')                                 => 'Sep'
            timestampdiff(minute, t, seconds)                                => 89
            timestampdiff(HOUR, seconds, t)                                  => -1
            timestampdiff(month, date '2023-12-11', t)                       => 2
            timestampdiff('weeks', '2024-01-01', t)                          => 9
            timestampadd(MILLISECONDS, -250, t) = '2024-03-10 14:35:20'      => true
            timestampadd(year, n, t) = '2027-03-10 14:35:20.25'              => true
            t + interval '5' minute = '2024-03-10 14:40:20.25'               => true
            seconds - interval '1 day' = '2024-03-09 16:05:20'               => true
            interval '1 day 2 hours' + t::date = '2024-03-11 02:00'          => true
            date '2024-01-31' + interval '1' month = '2024-02-29'            => true
            date '2024-01-31' + n * interval '1 month' = '2024-04-30'        => true
            date '2024-01-01' - interval '1-2' year to month = '2022-11-01'  => true
            t::date + '90 min'::interval = '2024-03-10 01:30'                => true
            t::date + interval '1' day / 2 = '2024-03-10 12:00'              => true
            t::date + 1.5 * interval 1 day = '2024-03-11 12:00'              => true
            interval '1 02:00:03.5' day(2) to second                         => 93603500
            interval '-01:30' + interval '1.5 days'                          => 124200000
            seconds - t > interval '89' minute                               => true
            abs(t - seconds) between interval '1' hour and interval '2' hour => true
            round((seconds - t) / interval '1' hour, 1)                      => 1.5
            extract(epoch from seconds - t)                                  => 5399.75
            extract(epoch from interval '2' minute)                          => 120
            extract(epoch from t)                                            => 1710081320.25
            extract(dow from t) || extract(isodow from t) || dayofweek(t)    => '071'
            extract(doy from t)                                              => 70
            extract(week from t) || '/' || extract(quarter from t)           => '10/1'
            extract(second from t) + extract(millisecond from t)             => 270
            extract(century from t) || extract(decade from t)                => '21202'
            extract(isoyear from date '2021-01-03')                          => 2020
            extract(hour from t, tz) || ':' || minute(t, tz)                 => '20:5'
            date_part('month', t) + dayofmonth(t) + quarter(t)               => 14
            t::date                                                          => 1710028800000
            cast(t as date) = date(seconds)                                  => true
            date(t, 'Pacific/Auckland') = '2024-03-10 11:00'                 => true
            cast(seconds as timestamp(3))                                    => 1710086720000
            t::timestamp with time zone = t::timestamptz                     => true
            timestamp with time zone '2024-03-10 15:35:20.25+01:00' = t      => true
            try_cast(s as timestamp)                                         => null
            to_timestamp(local, 'dd/MM/yyyy HH:mm', tz) = '2024-03-10 03:30' => true
            to_date(local, 'dd/MM/yyyy HH:mm') = t::date                     => true
            to_timestamp_ltz(n, 0)                                           => 3000
            epoch_ms('2024-03-10 05:30', tz)                                 => 1710028800000
            cast(n > 1 as int) + n::double precision + n::int8               => 7
            cardinality(tags) || cardinality(doc)                            => '41'
            cardinality(s)                                                   => bad-value
            array_contains(tags, 'a') and array_contains(tags, '7')          => true
            array_contains(tags, 'b')                                        => false
            array_contains(missing, 'b')                                     => null
            array_contains(doc, 'b')                                         => bad-value
            split(s, '-')                                                    => ["Zürich","Süd"]
            split(',"a",', ',')                                              => ["","\\"a\\"",""]
            split('', ',')                                                   => [""]
            split(s, '-')[1]                                                 => 'Süd'
            array_contains(split(s, '-'), 'Süd')                             => true
            json_value(body, '$.a[1]')                                       => 2.5
            json_value(doc, 'lax $.a[1]."b-c"')                              => 'x'
            json_value(body, '$.a[1]' returning integer)                     => 2
            json_value(body, '$.a')                                          => null
            json_value(s, '$.a')                                             => null
            json_query(body, '$.a')                                          => [true,2.5]
            parse_json(body).a[0] and (body::jsonb).a[0]                     => true
            starts_with(s, 'Zü') and ends_with(s, 'üd')                      => true
            starts_with(n, s) or ends_with(s, 'Zü')                          => false
            left(s, 2) || right(s, 2)                                        => 'Züüd'
            left(s, -4) || right(s, -7) || left(s, -99) || right(n, 99)      => 'ZürichSüd3'
            position('ü' in s) || position('ü' in s from 3)                  => '29'
            position(tz in s) || position('' in s) || position('r', s)       => '013'
            md5('abc')                                                       => '900150983cd24fb0d6963f7d28e17f72'
            left(sha256('abc'), 16)                                          => 'ba7816bf8f01cfea'
            power(n, 2) + pow(0.1, n) + power(0, 0)                          => 10.001
            power(2, 100)                                                    => 1267650600228229401496703205376
            power(n, -1) = 1 / n                                             => true
            power(8, 1 / n) || power(-2, n)                                  => '2-8'
            sqrt(16) + ln(exp(n)) + log10(1000)                              => 10
            sqrt(2)                                                          => 1.4142135623731
            exp(-300) + power(0.5, 1e9)                                      => 0
            coalesce(sqrt(-n), ln(0), power(0, -1), power(-n, 0.5))          => null
            power(n, 1e9)                                                    => too-large
            power(n, 999999999)                                              => too-large
            exp(n * 1000)                                                    => too-large
            """)
    void evaluatesToExpectedValue(String expression, String expected) {
        assertThat(ExpressionRunner.evaluate(expression, EVENT, UTC)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            to_char(t, 'YYYY')                             => write date_format(
            date_format(t, 'YYYY-MM-DD')                   => another SQL dialect
            date_format(t, '%Y-%m')                        => another SQL dialect
            date_format(t, 'yyyy-jj')                      => invalid pattern for date_format
            to_timestamp(s, 'YYYY-MM-DD')                  => write yyyy for the year
            unix_timestamp(t)                              => extract(epoch from t)
            from_unixtime(n)                               => to_timestamp(n)
            datediff(a, b)                                 => timestampdiff(day, earlier, later)
            a::date - b::date                              => timestampdiff(day, earlier, later)
            t::date + 7                                    => interval '7' day
            t > current_timestamp - interval '1' hour      => use _timestamp or _time
            hour(t at time zone 'UTC')                     => hour(t, 'Europe/Paris')
            hour(t, 'Europe/Pari')                         => did you mean Europe/Paris?
            ceil(t to hour)                                => date_trunc('hour', t)
            t::time                                        => date_format(t, 'HH:mm:ss')
            date_trunc(t, day)                             => unknown unit t
            extract(dayofyeer from t)                      => did you mean dayofyear?
            a - b > interval '1' month                     => timestampdiff(month, earlier, later)
            t + interval '1.5' month                       => whole months
            t + interval '5'                               => interval '5' minute
            t + interval '1 2' day to second               => invalid interval
            (n || ' days')::interval                       => n * interval '1' day
            date '2024-02-30'                              => not a time
            doc->>'a'                                      => json_value(a, '$.b')
            extractjsonfield(body, '$.a')                  => json_value(
            json_value(body, '$.a[*]')                     => use unnest
            'a' = any(tags)                                => array_contains(a, x)
            array_length(tags, 1)                          => cardinality(a)
            explode(tags)                                  => unnest: {item: items}
            split(s, '')                                   => must not be empty
            strpos(s, 'a')                                 => position(part in s)
            s ~ 'a'                                        => regexp_like(
            s similar to 'a'                               => regexp_like(
            trim(leading '0' from s)                       => regexp_replace(
            overlay(s placing 'a' from 2)                  => left(s, n)
            ltrim(s)                                       => regexp_replace(
            n ^ 2                                          => power(x, y)
            log(n)                                         => ln(x), log10(x)
            sha2(s, 256)                                   => sha256(s)
            latest_by_offset(n)                            => last(x)
            percentile_cont(0.5) within group (order by n) => percentile(x, 0.99)
            avg(distinct n)                                => sum(distinct x) / count(distinct x)
            frobnicate(n)                                  => docs/expressions.md lists the functions
            """)
    void errorNamesEquivalent(String expression, String message) {
        assertThatThrownBy(() -> ExpressionRunner.evaluate(expression, EVENT, UTC))
                .isInstanceOf(ExpressionException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sin", "lead", "repeat", "sha224", "log2", "covar_pop", "rtrim"})
    void suggestsNoFunctionOfAnotherMeaning(String name) {
        assertThatThrownBy(() -> ExpressionRunner.evaluate(name + "(n)", EVENT))
                .hasMessageStartingWith("there is no " + name + "()");
    }

    @Test
    void hasNoAdviceForExistingFunction() {
        assertThat(ScalarFunctions.names())
                .noneMatch(name -> DialectFunctions.findAdvice(name).isPresent());
        assertThat(AggregateFunctions.names())
                .noneMatch(name -> DialectFunctions.findAdvice(name).isPresent());
    }

    @Test
    void boundsSplitAndPosition() {
        String event = "{\"commas\": \"%s\", \"a\": \"%s\", \"control\": \"%s\"}"
                .formatted(",".repeat(100_000), "a".repeat(1 << 20), "\\u0001".repeat(1 << 20));

        assertThat(ExpressionRunner.evaluate("cardinality(split(left(commas, -1), ','))", event))
                .isEqualTo("100000");
        assertThat(ExpressionRunner.evaluate("split(commas, ',')", event)).isEqualTo("too-large");
        assertThat(ExpressionRunner.evaluate("split(control || control, ',')", event))
                .isEqualTo("too-large");
        assertThat(ExpressionRunner.evaluate("position(a || 'b' in a || a)", event))
                .isEqualTo("too-large");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Date (UTC)", "Timestamp (ms)", "Power (W)", "interval(s)"})
    void columnNameThatResemblesCallIsField(String name) {
        assertThat(Expression.Field.parse(name)).isEqualTo(Expression.Field.named(name));
    }
}
