package io.eventd.formats;

import static io.eventd.formats.BinaryFixtures.createProtobufDecoder;
import static io.eventd.formats.BinaryFixtures.parseHex;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.config.SchemaSettings;
import io.eventd.core.config.SourceConfig;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtobufDecodingTest {
    private static final String IMPORTS = Stream.of(
                    "google/protobuf/timestamp",
                    "google/protobuf/duration",
                    "google/protobuf/wrappers",
                    "google/protobuf/struct",
                    "google/protobuf/descriptor",
                    "google/type/date",
                    "google/type/decimal",
                    "google/type/money",
                    "google/type/timeofday",
                    "google/type/datetime",
                    "confluent/type/decimal",
                    "confluent/meta")
            .map(name -> "import \"" + name + ".proto\";")
            .collect(Collectors.joining());

    private static final String TWO_MESSAGES = """
            syntax = "proto3"; package shop;
            message Refund { string v = 1; }
            message Order { map<string, int32> labels = 9; message Line { int32 v = 1; } int32 v = 1; }""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            google.protobuf.Timestamp   | v               | 0a07 0801 1080e59a77 | 1250
            google.protobuf.Timestamp   | v               | ~~ | null
            google.protobuf.Duration    | v               | 0a06 0802 10a0c21e | 2000.5
            google.protobuf.Int32Value  | v               | 0a00 | 0
            google.protobuf.StringValue | v               | ~~ | null
            google.protobuf.Struct      | v               | 0a0d 0a0b 0a016b 1206 3204 0a02 2001 | {"k":[true]}
            google.protobuf.Struct      | v/k/0           | 0a0d 0a0b 0a016b 1206 3204 0a02 2001 | true
            google.protobuf.Value       | v               | 0a02 0800 | null
            google.type.Date            | v               | 0a07 08b20f 1001 1802 | 86400000
            google.type.Date            | v               | 0a04 1001 1802 | null
            google.type.TimeOfDay       | v               | 0a04 0801 1802 | 3602000
            google.type.Decimal         | v               | 0a05 0a03312e35 | 1.5
            google.type.Money           | v/amount        | 0a07 1003 1880e59a77 | 3.25
            google.type.Money           | v               | 0a05 0a0158 1003 | {"currency_code":"X","units":3,"nanos":0,"amount":3}
            confluent.type.Decimal      | v               | 0a06 0a0204d2 1802 | 12.34
            uint64                      | v               | 08 ffffffffffffffffff01 | 18446744073709551615
            Status                      | v               | ~~ | <NEW>
            Status                      | v               | 0805 | 5
            optional int32              | v               | ~~ | null
            repeated int32              | v               | 0801 0a020203 0804 | [1,2,3,4]
            string                      | v               | 0a05 61 | malformed: the Protobuf message is truncated
            string                      | v               | 0801 | malformed: invalid Protobuf: the field v has wire type 0, but its type in the schema has wire type 2
            string                      | v               | 13 1c | malformed: invalid Protobuf: the end tag of a group does not match its start tag
            google.type.Date            | v               | 0a06 0801 1002 181e | malformed: invalid Protobuf: the Date 1-2-30 does not exist
            """)
    void convertsOrRejectsValue(String type, String path, String hex, String expected) {
        String schema = "syntax = \"proto3\";" + IMPORTS + "enum Status { NEW = 0; } message M { " + type
                + " v = 1 [(confluent.field_meta) = { doc: \"text\" }]; }";

        assertThat(createProtobufDecoder(schema, null, path).decode(parseHex(hex), null))
                .isEqualTo(expected);
    }

    @Test
    void readsDeclaredDefaultsOfProto2() {
        String schema = """
                message M {
                  enum E { A = 1; B = 2; }
                  optional uint32 a = 1 [default = 4294967295];
                  optional string b = 2 [default = "é"];
                  optional E c = 3 [default = B];
                  required float d = 4 [default = -1.5];
                  optional int32 e = 5;
                }""";
        DecoderFixture decoder = createProtobufDecoder(schema, null, "a", "b", "c", "d", "e");

        assertThat(decoder.decode(new byte[0], null)).isEqualTo("4294967295|<é>|<B>|-1.5|null");
        assertThat(decoder.decode(parseHex("0800"), null)).startsWith("0|");
    }

    @Test
    void readsTypesOfImportedFiles() {
        var files = new SchemaSettings.Files(
                Map.of(
                        "main.proto", "syntax = 'proto3'; package a.b; import 'all.proto'; message M { c.Line v = 1; }",
                        "all.proto", "syntax = 'proto3'; import public 'c/line.proto';",
                        "c/line.proto", "syntax = 'proto3'; package a.c; message Line { sint32 n = 1; }"),
                "main.proto",
                null);

        assertThat(new DecoderFixture(new SourceConfig.Format.Protobuf(files), "v/n")
                        .decode(parseHex("0a020801"), null))
                .isEqualTo("-1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            shop.Order | 0807                   | 7
            Order      | 0000000009 0202 0807   | 7
            Order.Line | 0000000009 040200 0807 | 7
            Refund     | 0000000009 00 0a0161   | <a>
            Order      | 0000000009 00 0a0161   | malformed: the record's message indexes name shop.Refund, but the source's message is shop.Order
            Order      | 0000000009 0401        | malformed: the message indexes after the schema id are truncated or corrupt
            """)
    void checksMessageIndexesOfWirePrefix(String message, String hex, String expected) {
        assertThat(createProtobufDecoder(TWO_MESSAGES, message, "v").decode(parseHex(hex), null))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            edition = "2023"; message M {}     |       | Protobuf editions are not supported
            message M { optional N n = 1; }    |       | "N" is not defined
            message M { optional int32 n = ; } |       | Syntax error in test.proto:1:
            message A {} message B {}          |       | set message to one of A, B
            message Order {}                   | Ordre | it has no message Ordre; did you mean Order?
            """)
    void reportsUnusableSchemaFile(String schema, String message, String expected) {
        assertThatThrownBy(() -> createProtobufDecoder(schema, message))
                .isInstanceOf(FatalException.class)
                .hasMessageStartingWith("Cannot use the schema test.proto: ")
                .hasMessageContaining(expected);
    }
}
