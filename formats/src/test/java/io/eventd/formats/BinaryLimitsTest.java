package io.eventd.formats;

import static io.eventd.formats.BinaryFixtures.createAvroDecoder;
import static io.eventd.formats.BinaryFixtures.createProtobufDecoder;
import static io.eventd.formats.BinaryFixtures.createSchema;
import static io.eventd.formats.BinaryFixtures.parseHex;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteWriter;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Decodes records that claim or expand to gigabytes, in a process with a small heap. */
class BinaryLimitsTest {
    private static final String NULLS = "{'type':'array','items':'null'}";
    private static final String TREE = "syntax = 'proto3'; message M { M v = 1; repeated int32 a = 2; string s = 3; }";
    private static final String VARINT_2_POW_32 = "8080808010";

    public static void main(String[] arguments) {
        decodeAvro("'string'", "v", parseHex(VARINT_2_POW_32));
        decodeAvro("{'type':'array','items':'long'}", "absent", parseHex("80808004 02"));
        decodeAvro(NULLS, "v", parseHex(VARINT_2_POW_32 + "00"));
        decodeAvro(NULLS, "v", parseHex("c29a0c 00"));
        decodeAvro(NULLS, "v/1", parseHex("80808004".repeat(1_000_000) + "00"));
        decodeAvro(
                "{'type':'array','items':" + NULLS + "}", "v", parseHex("c09a0c" + "c09a0c00".repeat(100_000) + "00"));
        decodeAvro("['null','R']", "absent", parseHex("02".repeat(1_000_000)));
        decodeAvro("'R'", "v", parseHex("02"));
        decodeProtobuf("s", parseHex("1a ffffffff07"));
        decodeProtobuf("a", parseHex("1001".repeat(100_001)));
        decodeProtobuf("s", parseHex("23".repeat(1_000_000)));
        decodeProtobuf("v", nestMessages(201));
        decodeProtobuf("s", new byte[Limits.MAX_EVENT_BYTES + 1]);
    }

    @Test
    void rejectsRecordsThatExceedEachLimit() throws IOException {
        Process child = CappedHeapTest.startWithCappedHeap(BinaryLimitsTest.class);

        assertThat(new String(child.getInputStream().readAllBytes(), UTF_8)
                        .lines()
                        .filter(line -> line.startsWith("> ")))
                .containsExactly(
                        "> malformed: the Avro record is truncated, or was written with another schema",
                        "> malformed: the Avro record is truncated, or was written with another schema",
                        "> too-large: an array or a map has more than 100000 elements",
                        "> too-large: an array or a map has more than 100000 elements",
                        "> null",
                        "> too-large: a field exceeds 8 MiB as JSON",
                        "> too-large: the event is nested more than 200 levels deep",
                        "> too-large: the event is nested more than 200 levels deep",
                        "> malformed: the Protobuf message is truncated",
                        "> too-large: an array or a map has more than 100000 elements",
                        "> malformed: invalid Protobuf: Protocol message had too many levels of nesting",
                        "> too-large: the event is nested more than 200 levels deep",
                        "> too-large: the event is larger than 8 MiB");
    }

    private static void decodeAvro(String type, String path, byte[] record) {
        System.out.println("> " + createAvroDecoder(createSchema(type), path).decode(record, null));
    }

    private static void decodeProtobuf(String path, byte[] record) {
        System.out.println("> " + createProtobufDecoder(TREE, null, path).decode(record, null));
    }

    private static byte[] nestMessages(int depth) {
        ByteWriter message = new ByteWriter();
        if (depth > 0) {
            message.write(0x0A);
            message.writeBlock(nestMessages(depth - 1));
        }
        return message.toByteArray();
    }
}
