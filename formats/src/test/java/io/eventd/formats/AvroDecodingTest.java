package io.eventd.formats;

import static io.eventd.formats.BinaryFixtures.createAvroDecoder;
import static io.eventd.formats.BinaryFixtures.createSchema;
import static io.eventd.formats.BinaryFixtures.parseHex;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.Event;
import io.eventd.core.expression.ExpressionEvaluator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroDecodingTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {'type':'long','logicalType':'timestamp-millis'}                    | d00f | 1000
            {'type':'long','logicalType':'timestamp-micros'}                    | 01 | -1
            {'type':'long','logicalType':'local-timestamp-nanos'}               | 8092f401 | 2
            {'type':'int','logicalType':'time-millis'}                          | d00f | 1000
            {'type':'long','logicalType':'time-micros'}                         | b817 | 1.5
            {'type':'int','logicalType':'date'}                                 | 01 | -86400000
            {'type':'string','logicalType':'date'}                              | 0261 | <a>
            {'type':'long','logicalType':'unheard-of'}                          | 02 | 1
            {'type':'bytes','logicalType':'decimal','precision':9,'scale':2}    | 02de | -0.34
            {'type':'bytes','logicalType':'big-decimal'}                        | 08 0404d2 06 | 1.234
            {'type':'string','logicalType':'uuid'}                              | 0261 | <a>
            {'type':'fixed','name':'U','size':16,'logicalType':'uuid'}          | 000102030405060708090a0b0c0d0e0f | <00010203-0405-0607-0809-0a0b0c0d0e0f>
            'float'                                                             | cdcccc3d | 0.1
            'double'                                                            | 000000000000f87f | null
            {'type':'array','items':'null'}                                     | 0400 | [null,null]
            'long'                                                              | 80 | malformed: the Avro record is truncated
            'long'                                                              | 0202 | malformed: the Avro record ends 1 bytes before
            'string'                                                            | 02ff | malformed: a string is not valid UTF-8
            'string'                                                            | 03 | malformed: invalid Avro: the length -2 is negative
            ['null','int']                                                      | 04 | malformed: invalid Avro: the index 2 is outside
            'double'                                                            | ffffffffffffef7f | too-large: a number has more than 100 digits
            {'type':'bytes','logicalType':'big-decimal'}                        | 0e 0201 feffffff0f | too-large: a number has more than 100 digits
            """)
    void convertsOrRejectsValue(String type, String hex, String expected) {
        String actual = createAvroDecoder(createSchema(type), "v").decode(parseHex(hex), null);

        assertThat(expected.contains(": ") ? actual.substring(0, expected.length()) : actual)
                .isEqualTo(expected);
    }

    @Test
    void readsEachRecordWithItsWriterSchema() {
        DecoderFixture decoder = createAvroDecoder(createSchema("'int'"), "v", "w");
        byte[] renamed = createSchema("'string'").replace("\"v\"", "\"w\"").getBytes(UTF_8);

        assertThat(decoder.decode(parseHex("04"), null)).isEqualTo("2|null");
        assertThat(decoder.decode(parseHex("0261"), renamed)).isEqualTo("null|<a>");
        assertThat(decoder.decode(parseHex("04"), "{".getBytes(UTF_8))).startsWith("unknown-schema: cannot use");
        assertThat(decoder.decode(parseHex("06"), null)).isEqualTo("3|null");
        assertThat(createAvroDecoder(null, "v").decode(parseHex("04"), null))
                .endsWith("set the source's registry or schema");
    }

    @Test
    void readsMapKeyThatContainsDots() {
        DecoderFixture decoder = createAvroDecoder(createSchema("{'type':'map','values':'int'}"), "v/a/b");

        assertThat(decoder.decode(parseHex("02 06612e62 0e 00"), null)).isEqualTo("7");
    }

    @Test
    void detectsWirePrefixUnlessBothReadingsAreValid() {
        String fourInts = "{'name':'a','type':'int'},{'name':'b','type':'int'},{'name':'c','type':'int'},"
                + "{'name':'d','type':'int'},";
        String schema = createSchema("'bytes'").replace("[", "[" + fourInts.replace('\'', '"'));
        DecoderFixture decoder = createAvroDecoder(schema, "a", "v");

        assertThat(decoder.decode(parseHex("00000000 02ff"), null)).isEqualTo("0|</w==>");
        assertThat(decoder.decode(parseHex("0000000007 02000000 02ff"), null)).isEqualTo("1|</w==>");
        assertThat(decoder.decode(parseHex("000000000c 02000000 02ff"), null)).contains("both with and without");
    }

    @ParameterizedTest
    @CsvSource({"timestamp-millis, 1704164640", "timestamp-micros, 1704164"})
    void infersNoUnitForTimestampAsTimeField(String logicalType, long expectedMillis) {
        DecoderFixture fixture =
                createAvroDecoder(createSchema("{'type':'long','logicalType':'" + logicalType + "'}"), "v");
        ByteWriter payload = new ByteWriter();
        payload.writeSigned(1_704_164_640);
        Event event = new Event(1);
        event.setValue(payload.toByteArray());

        InputFormats.createDecoder(fixture.source, fixture.fields, new ExpressionEvaluator.FieldAccess(0))
                .decode(event);

        assertThat(event.eventTime).isEqualTo(expectedMillis);
    }

    @Test
    void rendersWholeRecord() {
        SourceConfig source = createAvroDecoder(createSchema("['null','R']")).source;
        Event event = new Event(0);
        event.setValue(parseHex("0200"));

        assertThat(InputFormats.of(source.format())
                        .createRenderer()
                        .orElseThrow()
                        .renderJson(event))
                .isEqualTo("{\"v\":{\"v\":null}}");
    }

    @Test
    void findsFieldsThatTheSchemaLacks() {
        String items = "{'type':'array','items':{'type':'record','name':'I','fields':[{'name':'price','type':'R'}]}}";
        DecoderFixture fixture = createAvroDecoder(createSchema(items), "v/3/price/v", "v/0/prise");

        assertThat(MissingFieldDetector.of(fixture.source, fixture.fields).findFieldsMissingFromSchema())
                .map(MissingFieldDetector.MissingField::formatMessage)
                .containsExactly("the schema has no field v[0].prise; did you mean v[0].price?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"type":"record"}  | Cannot use the schema test.avsc: No name in schema
            "string"           | Cannot use the schema test.avsc: its type is string, but an event must be a record.
            """)
    void reportsInvalidSchemaFile(String schema, String expected) {
        assertThatThrownBy(() -> createAvroDecoder(schema))
                .isInstanceOf(FatalException.class)
                .hasMessageStartingWith(expected);
    }
}
