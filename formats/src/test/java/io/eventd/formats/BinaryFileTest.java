package io.eventd.formats;

import static io.eventd.formats.BinaryFixtures.createAvroDecoder;
import static io.eventd.formats.BinaryFixtures.createProtobufDecoder;
import static io.eventd.formats.BinaryFixtures.createSchema;
import static io.eventd.formats.BinaryFixtures.parseHex;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.eventd.core.FatalException;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.event.RecordHeaders;
import io.eventd.formats.spi.InputFormat;
import io.eventd.formats.spi.LookaheadBuffer;
import io.eventd.formats.spi.RecordReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Avro container files, and files of length-delimited Protobuf messages. */
class BinaryFileTest {
    private static final String SCHEMA_TEXT = createSchema("'string','doc':'A text.'");
    private static final Schema SCHEMA = new Schema.Parser().parse(SCHEMA_TEXT);

    @ParameterizedTest
    @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"})
    void readsContainerFileAndReportsItsCorruption(String codec) throws IOException {
        List<String> texts =
                IntStream.range(0, 50).mapToObj(index -> "text" + index).toList();
        byte[] file = createContainer(codec, texts);
        DecoderFixture decoder = createAvroDecoder(null, "v");

        assertThat(decodeFile(decoder, file))
                .isEqualTo(texts.stream().map(text -> "<" + text + ">").toList());
        assertThatThrownBy(() -> decodeFile(decoder, Arrays.copyOf(file, file.length - 1)))
                .hasMessageMatching("Cannot read test at record \\d+: it is truncated or corrupt.");
        for (int index = 0; index < file.length; index += 7) {
            byte[] corrupt = file.clone();
            corrupt[index] ^= 0x55;
            assertThat(catchThrowable(() -> decodeFile(decoder, corrupt)))
                    .satisfiesAnyOf(
                            error -> assertThat(error).isNull(),
                            error -> assertThat(error).isInstanceOf(FatalException.class));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"snappy", "zstandard"})
    void refusesBlockThatExpandsPastTheLimit(String codec) throws IOException {
        byte[] file = createContainer(codec, List.of("x".repeat(65 << 20)));

        assertThatThrownBy(() -> decodeFile(createAvroDecoder(null, "v"), file))
                .hasMessage("Cannot read test at record 1: a block is corrupt or larger than 64 MiB.");
    }

    @Test
    void namesTheFormatOfAWrongFile() throws IOException {
        byte[] json = "{\"v\":1}\n".getBytes(UTF_8);
        byte[] container = createContainer("null", List.of());

        assertThatThrownBy(() -> decodeFile(createAvroDecoder(null), json))
                .hasMessageContaining("is not an Avro container file");
        assertThatThrownBy(() -> decodeFile(createProtobufDecoder("message M {}", null), json))
                .hasMessageContaining("is JSON");
        assertThatThrownBy(() -> decodeFile(DecoderFixture.forJson(), container))
                .hasMessageContaining("is an Avro container file");
    }

    @Test
    void readsExportedRecordsAgain() {
        DecoderFixture avro = createAvroDecoder(SCHEMA_TEXT, "v");
        DecoderFixture protobuf = createProtobufDecoder("message M { optional string v = 1; }", null, "v");

        assertThat(exportAndDecode(avro, "0261", RecordHeaders.LAYOUT, SCHEMA_TEXT.getBytes(UTF_8)))
                .containsExactly("<a>", "<a>");
        assertThat(exportAndDecode(avro, "0261", RecordHeaders.VALUE_SCHEMA_ID, parseHex("0000000007")))
                .containsExactly("<a>", "<a>");
        assertThat(exportAndDecode(protobuf, "0a0161", RecordHeaders.VALUE_SCHEMA_ID, parseHex("000000000700")))
                .containsExactly("<a>", "<a>");
    }

    private static List<String> exportAndDecode(DecoderFixture decoder, String hex, String headerName, byte[] header) {
        InputFormat format = InputFormats.of(decoder.source.format());
        Event event = new Event(0);
        event.setValue(parseHex(hex));
        event.headers.set(headerName, header);
        ByteWriter file = new ByteWriter();
        file.write(
                format.getExportLayout(event.headers.get(RecordHeaders.LAYOUT)).encodeFileHeader());
        file.write(format.encodeExportRecord(event));
        file.write(format.encodeExportRecord(event));
        return decodeFile(decoder, file.toByteArray());
    }

    private static List<String> decodeFile(DecoderFixture decoder, byte[] file) {
        InputFormat format = InputFormats.of(decoder.source.format());
        LookaheadBuffer input = new LookaheadBuffer("test", new ByteArrayInputStream(file));
        format.checkFile(input);
        RecordReader reader = format.openFile(input, decoder.fields);
        return Stream.generate(reader::readRecord)
                .takeWhile(Objects::nonNull)
                .map(record -> decoder.decode(record.value(), record.layoutHeader()))
                .toList();
    }

    private static byte[] createContainer(String codec, List<String> texts) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (DataFileWriter<GenericRecord> writer = new DataFileWriter<>(new GenericDatumWriter<>(SCHEMA))) {
            writer.setCodec(codec.equals("xz") ? CodecFactory.xzCodec(0) : CodecFactory.fromString(codec))
                    .setSyncInterval(200)
                    .create(SCHEMA, file, new byte[16]);
            for (String text : texts) {
                GenericRecord record = new GenericData.Record(SCHEMA);
                record.put("v", text);
                writer.append(record);
            }
        }
        return file.toByteArray();
    }
}
