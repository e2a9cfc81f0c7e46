package io.eventd.formats;

import static io.eventd.formats.BinaryFixtures.createAvroDecoder;
import static io.eventd.formats.BinaryFixtures.createProtobufDecoder;
import static io.eventd.formats.BinaryFixtures.parseHex;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Any bytes are either decoded or rejected as Avro and as Protobuf, with a result that does not depend on earlier
 * records. See bin/fuzz.
 */
public class BinaryDecoderFuzzTest {
    private static final String AVRO_SCHEMA = """
            {"type": "record", "name": "R", "fields": [
              {"name": "a", "type": ["null", "R", "string", "double", "float", "boolean",
                {"type": "long", "logicalType": "timestamp-micros"}, {"type": "bytes", "logicalType": "big-decimal"},
                {"type": "enum", "name": "E", "symbols": ["X", "Y"]},
                {"type": "fixed", "name": "D", "size": 9, "logicalType": "decimal", "precision": 20, "scale": 2},
                {"type": "array", "items": "null"}]},
              {"name": "l", "type": {"type": "array", "items": "R"}},
              {"name": "m", "type": {"type": "map", "values": "R"}}]}""";

    private static final String PROTOBUF_SCHEMA = """
            import "google/protobuf/struct.proto"; import "google/protobuf/timestamp.proto";
            import "google/type/date.proto"; import "google/type/decimal.proto"; import "google/type/money.proto";
            import "confluent/type/decimal.proto";
            message R {
              oneof choice { R a = 1; string s = 2; double d = 3; }
              repeated R l = 4; map<string, R> m = 5; repeated sint64 p = 6; repeated group G = 7 { optional float f = 1; }
              optional google.protobuf.Value j = 8; optional google.protobuf.Timestamp t = 9;
              optional google.type.Date day = 10; optional google.type.Decimal text = 11;
              optional google.type.Money price = 12; optional confluent.type.Decimal exact = 13;
            }""";

    private static final String[] PATHS = {"a", "a/a", "l/1", "l/0/a", "m/k/a", "p/2", "g", "j/k/0", "price/amount"};

    /** Compiling a schema is too slow to repeat for each input, so the second decoder of a pair has another history. */
    private static final List<List<DecoderFixture>> DECODER_PAIRS = List.of(
            List.of(createAvroDecoder(AVRO_SCHEMA, PATHS), createAvroDecoder(AVRO_SCHEMA, PATHS)),
            List.of(
                    createProtobufDecoder(PROTOBUF_SCHEMA, null, PATHS),
                    createProtobufDecoder(PROTOBUF_SCHEMA, null, PATHS)));

    /** Loads and instruments the classes before the timeout of the first input starts. */
    public static void fuzzerInitialize() {
        fuzzerTestOneInput(new byte[0]);
    }

    public static void fuzzerTestOneInput(byte[] input) {
        for (List<DecoderFixture> pair : DECODER_PAIRS) {
            pair.getLast().decode(Arrays.copyOf(input, input.length / 2), null);
            assertThat(pair.getFirst().decode(input, null))
                    .isEqualTo(pair.getLast().decode(input, null));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "02 040261 00 00  04 0c02 0000 0e06020102 0000 00  02 026b 1002 0000 00",
                "0a1b 4206 3204 0a022001 4a020801 5206 0801 1001 1801 5a03 0a0131 6a00",
                "2203 120161 2a07 0a016b 1202 0a00 3203 010203 3b 0d0000c03f 3c 6202 1003"
            })
    void decodesOrRejectsTruncatedAndMutatedSeeds(String hex) {
        byte[] bytes = parseHex(hex);
        for (int index = 0; index < bytes.length; index++) {
            fuzzerTestOneInput(Arrays.copyOf(bytes, index));
            for (int replacement = 0; replacement < 256; replacement++) {
                byte[] mutated = bytes.clone();
                mutated[index] = (byte) replacement;
                fuzzerTestOneInput(mutated);
            }
        }
    }
}
