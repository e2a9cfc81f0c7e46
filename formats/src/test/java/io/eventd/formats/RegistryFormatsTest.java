package io.eventd.formats;

import static io.eventd.core.event.TableChange.UNAVAILABLE_VALUE;
import static io.eventd.formats.BinaryFixtures.createSchema;
import static io.eventd.formats.BinaryFixtures.parseHex;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.eventd.core.config.RegistrySettings;
import io.eventd.core.config.SchemaSettings;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.TlsSettings;
import io.eventd.core.event.Event;
import io.eventd.core.event.LogPosition;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.value.ValueText;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Avro and Protobuf records whose schemas, with references, are in a registry. */
class RegistryFormatsTest {
    private static final JsonMapper JSON = new JsonMapper();

    private static final String ENVELOPE_SCHEMA = """
            {"type": "record", "name": "Envelope", "fields": [
              {"name": "before", "type": ["null", {"type": "record", "name": "Value", "fields": [
                {"name": "v", "type": "string"},
                {"name": "created", "type": {"type": "long", "connect.name": "io.debezium.time.MicroTimestamp"}},
                {"name": "weight", "type": {"type": "record", "name": "io.debezium.data.VariableScaleDecimal", "fields": [
                  {"name": "scale", "type": "int"}, {"name": "value", "type": "bytes"}]}},
                {"name": "note", "type": ["null", "string"]},
                {"name": "image", "type": ["null", "bytes"]}]}]},
              {"name": "after", "type": ["null", "Value"]},
              {"name": "source", "type": {"type": "record", "name": "Source", "fields": [
                {"name": "ts_ms", "type": "long"},
                {"name": "snapshot", "type": ["string", "null"], "default": "false"},
                {"name": "sequence", "type": ["null", "string"]},
                {"name": "lsn", "type": ["null", "long"]}]}},
              {"name": "op", "type": "string"}]}
            """;

    /** Avro's encoding of the null branch of a union. */
    private static final String NULL = "00";

    private static HttpServer server;
    private static SchemaSettings registry;

    @BeforeAll
    static void startRegistry() throws IOException {
        Map<String, Object> order = createResponse("AVRO", createSchema("'shop.Line'"), "shop.Line", "line");
        Map<String, Object> responses = Map.of(
                "/schemas/ids/1", order,
                "/subjects/t-value/versions/latest", order,
                "/subjects/line/versions/1",
                        createResponse("AVRO", createSchema("'int'").replace("\"R\"", "\"shop.Line\"")),
                "/schemas/ids/2", createResponse("AVRO", createSchema("'string'")),
                "/schemas/ids/3",
                        createResponse(
                                "PROTOBUF",
                                "import 'line.proto'; message A { optional string v = 1; }"
                                        + " message B { optional Line v = 1; }",
                                "line.proto",
                                "proto-line"),
                "/subjects/proto-line/versions/1", createResponse("PROTOBUF", "message Line { optional int32 v = 1; }"),
                "/schemas/ids/5", createResponse("AVRO", ENVELOPE_SCHEMA),
                "/schemas/ids/6", createResponse("AVRO", "\"long\""),
                "/schemas/ids/7", createResponse("AVRO", createSchema("'long'").replace("\"v\"", "\"id\"")),
                "/schemas/ids/4", createResponse("PROTOBUF", "edition = \"2023\";"));
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody()
                        .write(JSON.writeValueAsBytes(
                                responses.get(exchange.getRequestURI().getPath())));
            }
        });
        server.start();
        registry = new SchemaSettings.Registry(new RegistrySettings(
                "http://127.0.0.1:" + server.getAddress().getPort(), null, null, null, TlsSettings.DEFAULT));
    }

    @AfterAll
    static void stopRegistry() {
        server.stop(0);
    }

    @Test
    void readsEachAvroRecordWithTheSchemaOfItsId() {
        DecoderFixture decoder = new DecoderFixture(new SourceConfig.Format.Avro(registry), "v", "v/v");

        assertThat(decoder.decode(parseHex("0000000001 0e"), null)).isEqualTo("{\"v\":7}|7");
        assertThat(decoder.decode(parseHex("0000000002 0261"), null)).isEqualTo("<a>|null");
        assertThat(decoder.decode(parseHex("0000000003 00"), null))
                .isEqualTo(
                        "unknown-schema: cannot use schema id 3: its type is PROTOBUF, but the source's format is avro");
    }

    @Test
    void selectsProtobufMessageByItsIndexes() {
        DecoderFixture decoder = new DecoderFixture(new SourceConfig.Format.Protobuf(registry), "v");

        assertThat(decoder.decode(parseHex("0000000003 00 0a0161"), null)).isEqualTo("<a>");
        assertThat(decoder.decode(parseHex("0000000003 0202 0a020807"), null)).isEqualTo("{\"v\":7}");
        assertThat(decoder.decode(parseHex("0000000003 0204"), null)).endsWith("name no message of the schema");
        assertThat(decoder.decode(parseHex("0000000004 00"), null)).contains("editions are not supported");
    }

    @Test
    void readsMessageIndexesFromTheHeader() {
        DecoderFixture fixture = new DecoderFixture(new SourceConfig.Format.Protobuf(registry), "v/v");
        Event event = new Event(1);
        event.setValue(parseHex("0a020807"));
        event.headers.set(RecordHeaders.VALUE_SCHEMA_ID, parseHex("0000000003 0202"));

        InputFormats.createDecoder(fixture.source, fixture.fields, null).decode(event);

        assertThat(ValueText.of(event.getField(0))).isEqualTo("7");
    }

    @Test
    void checksFieldNamesAgainstTheLatestSchemaOfTheTopic() {
        DecoderFixture fixture = new DecoderFixture(new SourceConfig.Format.Avro(registry), "v/v", "v/w");

        assertThat(MissingFieldDetector.of(fixture.source, fixture.fields).findFieldsMissingFromSchema())
                .map(MissingFieldDetector.MissingField::formatMessage)
                .containsExactly("the schema has no field v.w; did you mean v.v?");
    }

    @Test
    void readsDebeziumEnvelopeInAvro() {
        TableDecoderFixture table = createTable("format: avro, changelog: debezium", "created", "weight");
        String row = encodeRow("a", "");

        assertThat(table.decodeBytes(null, encodeEnvelope("c", NULL, row))).isEqualTo("upsert a: 2|1.5");
        assertThat(table.decodeBytes(null, encodeEnvelope("r", NULL, row))).isEqualTo("upsert a: 2|1.5");
        assertThat(table.decodeBytes(null, encodeEnvelope("u", row, row))).isEqualTo("upsert a: 2|1.5");
        assertThat(table.decodeBytes(null, encodeEnvelope("u", row, encodeRow("b", ""))))
                .isEqualTo("delete a, upsert b: 2|1.5");
        assertThat(table.decodeBytes(null, encodeEnvelope("d", row, NULL))).isEqualTo("delete a");
        assertThat(table.decodeBytes(null, encodeEnvelope("t", NULL, NULL))).isEqualTo("truncate");
    }

    @Test
    void readsLogPositionInAvro() {
        TableDecoderFixture table = createTable("format: avro, changelog: debezium");
        LogPosition position = table.event.getTableChange().logPosition;

        for (String operation : List.of("r", "u", "t")) {
            table.decodeBytes(null, encodeEnvelope(operation, NULL, encodeRow("a", "")));

            assertThat(new long[] {position.offset, position.commitOffset, position.timeMillis})
                    .containsExactly(70, 40, 5);
            assertThat(position.snapshotRead).isEqualTo(operation.equals("r"));
        }
    }

    @Test
    void marksUnchangedToastColumnsInAvro() {
        TableDecoderFixture table = createTable("format: avro, changelog: debezium", "note", "image");

        assertThat(table.decodeBytes(null, encodeEnvelope("u", NULL, encodeRow("a", UNAVAILABLE_VALUE))))
                .isEqualTo("upsert a: " + UNAVAILABLE_VALUE + "|" + UNAVAILABLE_VALUE);
        assertThat(table.decodeBytes(null, encodeEnvelope("u", NULL, encodeRow("a", "abc"))))
                .isEqualTo("upsert a: abc|YWJj");
    }

    @Test
    void deletionByEmptyKeyIsConditionalInAvro() {
        TableDecoderFixture table = createTable("format: avro, changelog: debezium");

        assertThat(table.decodeBytes(parseHex("0000000007 0e"), encodeEnvelope("d", encodeRow("", "abc"), NULL)))
                .isEqualTo("conditionally delete ");
    }

    @Test
    void readsTombstoneKeyWithTheSchemaOfItsId() {
        TableDecoderFixture avro = createTable("format: avro");
        assertThat(avro.decodeBytes(parseHex("0000000002 0261"), null)).isEqualTo("delete a");
        assertThat(avro.decodeBytes(parseHex("0000000006 0e"), null)).isEqualTo("delete 7");
        assertThat(avro.decode("text", null)).isEqualTo("delete text");

        avro.event.headers.set(RecordHeaders.KEY_SCHEMA_ID, parseHex("0000000002"));
        assertThat(avro.decodeBytes(parseHex("0262"), null)).isEqualTo("delete b");

        assertThat(createTable("format: protobuf").decodeBytes(parseHex("0000000003 00 0a0161"), null))
                .isEqualTo("delete a");
    }

    private static TableDecoderFixture createTable(String settings, String... paths) {
        String url = "http://127.0.0.1:" + server.getAddress().getPort();
        return new TableDecoderFixture(settings + ", key: [v], registry: {url: '" + url + "'}", paths);
    }

    /** The source has ts_ms 5, the last commit at 40, and lsn 70. */
    private static byte[] encodeEnvelope(String operation, String before, String after) {
        String source = "0a 00" + encodeText(String.valueOf(operation.equals("r"))) + "02"
                + encodeText("[\"40\",\"70\"]") + "02 8c01";
        return parseHex("0000000005" + before + after + source + encodeText(operation));
    }

    /** The row has created 2,000 microseconds, weight 1.5, and {@code content} as its note and its image. */
    private static String encodeRow(String key, String content) {
        return "02" + encodeText(key) + "a01f 02020f" + ("02" + encodeText(content)).repeat(2);
    }

    /** {@code text} must be ASCII and shorter than 64 characters. */
    private static String encodeText(String text) {
        return "%02x".formatted(2 * text.length()) + HexFormat.of().formatHex(text.getBytes(UTF_8));
    }

    private static Map<String, Object> createResponse(String type, String schema) {
        return Map.of("schemaType", type, "schema", schema);
    }

    private static Map<String, Object> createResponse(
            String type, String schema, String referenceName, String subject) {
        Map<String, Object> reference = Map.of("name", referenceName, "subject", subject, "version", 1);
        return Map.of("schemaType", type, "schema", schema, "references", List.of(reference));
    }
}
