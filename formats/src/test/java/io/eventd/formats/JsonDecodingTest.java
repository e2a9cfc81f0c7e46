package io.eventd.formats;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.Limits;
import io.eventd.core.config.SourceConfig;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonDecodingTest {
    private final DecoderFixture decoder = DecoderFixture.forJson("a", "b");

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            {"a":1,"b":"x"} => 1|<x>
            {"z":{"a":9,"y":[{"b":9}]},"b":true} => null|true
            {"a":1e3,"b":-0.50} => 1000|-0.5
            {"a":9223372036854775808,"b":null} => 9223372036854775808|null
            {"a":"广东😀","b":"\\ud83d\\ude00\\u00e9\\""} => <广东😀>|<😀é">
            {"\\u0061":1,"A":2} => 1|null
            {"a":1,"a":2,"b":1,"b":null} => 2|null
            {"a":{ "x" : [1.0, 1e2, "\\u0041"] },"b":[]} => {"x":[1,100,"A"]}|[]
            {"z":1e999999999,"y":"\\ud800"} => null|null
            {"a":1e999999999} => too-large: the field "a" is a number of more than 100 digits in plain notation
            {"a":[1e-100]} => too-large: an element is a number of more than 100 digits in plain notation
            {"a":"\\ud800"} => malformed: the field "a" has a \\u escape that is an unpaired surrogate
            {"a":1 => malformed: the JSON object is truncated
            {"a":1} x => malformed: text follows the JSON object
            {"a":1,} => malformed: invalid JSON: Unexpected character ('}')
            {"z":NaN,"y":[Infinity],"a":1.5} => 1.5|null
            {"a":NaN,"b":-Infinity} => null|null
            {"a":[Infinity,0.5],"b":"NaN"} => [null,0.5]|<NaN>
            [1] => malformed: the event is an array, not a JSON object
            1,2 => malformed: the event is not a JSON object; for CSV, set source.format
            """)
    void decodesRecordWithoutAffectingNextRecord(String record, String expected) {
        assertThat(decoder.decode("{\"a\":7,\"b\":8}")).isEqualTo("7|8");
        assertThat(decoder.decode(record)).isEqualTo(expected);
        assertThat(decoder.decode("\uFEFF {\"b\":3}\r\n")).isEqualTo("null|3");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            {"a":{"b":{"c":1}},"l":[0,[2,3],{"k":4}]} => {"c":1}|1|3|4
            {"a":{"b":5},"l":{"1":[0,1]}} => 5|null|null|null
            {"a":{"b":{"c":1}},"a":{"x":1}} => null|null|null|null
            {"a":{"b":{"c":1},"b":2},"l":[0,[2,3]],"l":[]} => 2|null|null|null
            """)
    void decodesNestedPaths(String record, String expected) {
        assertThat(DecoderFixture.forJson("a/b", "a/b/c", "l/1/1", "l/2/k").decode(record))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            {"log.level":"E"} => <E>|null|null|<E>
            {"log":{"level":"E"}} => <E>|null|null|null
            {"log.level":"W","log":{"level":"E"}} => <E>|null|null|<W>
            {"log":{"level":"E"},"log.level":"W"} => <E>|null|null|<W>
            {"log.level":"W","log":{"file":1}} => <W>|null|null|<W>
            {"a.b.c":1} => null|1|null|null
            {"a.b.c":1,"a.b":{"c":2}} => null|2|null|null
            {"a.b":{"c":2},"a":{"b.c":3}} => null|3|null|null
            {"a":{"b.c":3},"a":{}} => null|null|null|null
            {"l.m":[{"x.y":4}]} => null|null|4|null
            """)
    void fallsBackFromNestedFieldToDottedKey(String record, String expected) {
        DecoderFixture dotted = DecoderFixture.forJson("log/level", "a/b/c", "l/m/0/x/y", "log.level");
        assertThat(dotted.decode("{\"a.b.c\":9}")).isEqualTo("null|9|null|null");
        assertThat(dotted.decode(record)).isEqualTo(expected);
        assertThat(dotted.decode("{}")).isEqualTo("null|null|null|null");
    }

    @Test
    void decodesNullLiteralsInStrings() {
        DecoderFixture withNulls = new DecoderFixture(new SourceConfig.Format.Json(List.of("-", "0")), "a", "b/c");
        assertThat(withNulls.decode("{\"a\":\"-\",\"b.c\":\"0\"}")).isEqualTo("null|null");
        assertThat(withNulls.decode("{\"a\":\"--\",\"b\":{\"c\":0}}")).isEqualTo("<-->|0");
    }

    @Test
    void skipsTombstonesAndBlankRecords() {
        assertThat(List.of(decoder.decode(null, null), decoder.decode(""), decoder.decode(" \r\n")))
                .containsOnly("blank");
    }

    @ParameterizedTest
    @ValueSource(strings = {"c0af", "e08080", "eda080", "f4908080", "e9", "ff"})
    void rejectsInvalidUtf8(String hex) {
        byte[] record = HexFormat.of().parseHex("7b227a223a22" + hex + "227d");
        assertThat(decoder.decode(record, null))
                .isEqualTo(
                        "malformed: the event is not UTF-8 text: invalid sequence at byte 7; save or convert it as UTF-8");
    }

    @Test
    void rejectsUtf16() {
        assertThat(decoder.decode(HexFormat.of().parseHex("7b007d00"), null)).startsWith("malformed");
    }

    @Test
    void enforcesNestingSizeAndDigitLimitsExactly() {
        assertThat(decoder.decode(createNestedRecord(Limits.MAX_NESTING_DEPTH))).isEqualTo("null|null");
        assertThat(decoder.decode(createNestedRecord(Limits.MAX_NESTING_DEPTH + 1)))
                .startsWith("too-large");
        String largest = "{\"a\":1,\"z\":\"" + "x".repeat(Limits.MAX_EVENT_BYTES - 14) + "\"}";
        assertThat(decoder.decode(largest)).isEqualTo("1|null");
        assertThat(decoder.decode(largest + " ")).startsWith("too-large");
        assertThat(decoder.decode("{\"a\":" + "9".repeat(100) + "}")).startsWith("999");
        assertThat(decoder.decode("{\"a\":" + "9".repeat(101) + "}")).startsWith("too-large");
    }

    @Test
    void rejectsTrailingTextBeyondParserBuffer() {
        assertThat(decoder.decode("{}" + " ".repeat(20_000) + "x")).startsWith("malformed");
        assertThat(decoder.decode("{\"a\":\"" + "é".repeat(20_000) + "\"}"))
                .isEqualTo("<" + "é".repeat(20_000) + ">|null");
    }

    @Test
    void decodesRecordsWithManyDistinctPropertyNames() {
        for (int i = 0; i < 200_000; i++) {
            assertThat(decoder.decode("{\"name-" + i + "\":0,\"a\":" + i + "}")).isEqualTo(i + "|null");
        }
    }

    private static String createNestedRecord(int depth) {
        return "{\"z\":" + "[".repeat(depth - 1) + "]".repeat(depth - 1) + "}";
    }

    /** A new decoder predicts no property name, so it is the reference for one that has seen many records. */
    @Test
    void decodesEachRecordAsNewDecoderDoes() {
        Random random = new Random(1);
        List<String> names = List.of("a", "b", "ab", "", "é", "\\u0061", "a\\\"", "\\ud800", "😀", "n".repeat(70));
        List<String> values =
                List.of("1", "-2.5", "\"x\"", "null", "true", "NaN", "[1]", "{\"a\":2}", "01", "+1", "tru", "");
        for (int recordIndex = 0; recordIndex < 3000; recordIndex++) {
            StringJoiner record = new StringJoiner(random.nextBoolean() ? "," : " , ", "{", "}");
            for (int position = random.nextInt(4); position < 4; position++) {
                String name = switch (random.nextInt(8)) {
                    case 0 -> "id" + recordIndex;
                    case 1, 2 -> names.get(random.nextInt(names.size()));
                    default -> names.get(position);
                };
                record.add("\"" + name + (random.nextBoolean() ? "\":" : "\" : ")
                        + values.get(random.nextInt(values.size())));
            }
            assertThat(decoder.decode(record.toString()))
                    .as(record.toString())
                    .isEqualTo(DecoderFixture.forJson("a", "b").decode(record.toString()));
        }
    }
}
