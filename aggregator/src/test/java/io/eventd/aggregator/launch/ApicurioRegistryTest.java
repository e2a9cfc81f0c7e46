package io.eventd.aggregator.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.config.RegistrySettings;
import io.eventd.core.config.TlsSettings;
import io.eventd.core.event.Event;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.Ports;
import io.eventd.formats.InputFormats;
import io.eventd.formats.registry.SchemaRegistry;
import io.eventd.formats.registry.SchemaRegistryClient;
import io.eventd.testing.Waits;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Decodes records with schemas from a real registry, which the Maven profile {@code slow-tests} unpacks. */
@Tag("slow")
class ApicurioRegistryTest {
    private static final Path SERVER_JAR = Path.of("target/apicurio/apicurio-registry-app-2.3.1.Final-runner.jar");
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private static ChildProcess server;
    private static String url;

    @BeforeAll
    static void startServer() {
        int port = Ports.allocateFreePort();
        url = "http://" + Ports.LOOPBACK + ":" + port + "/apis/ccompat/v6";
        server = ChildProcess.start(
                List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Dquarkus.http.host=" + Ports.LOOPBACK,
                        "-Dquarkus.http.port=" + port,
                        "-jar",
                        SERVER_JAR.toString()),
                Path.of("target/apicurio.log"));
        Waits.createWait()
                .failFast(() ->
                        assertThat(server.isAlive()).as(server::readLogTail).isTrue())
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> HTTP.send(
                                        HttpRequest.newBuilder(URI.create(url + "/subjects"))
                                                .build(),
                                        HttpResponse.BodyHandlers.discarding())
                                .statusCode()
                        == 200);
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @Test
    void decodesAvroWithReference() throws Exception {
        registerSchema("avro-money", "AVRO", """
                {"type": "record", "name": "Money", "namespace": "shop", "fields": [{"name": "cents", "type": "long"}]}""", List.of());
        int id = registerSchema(
                "orders-value",
                "AVRO",
                """
                {"type": "record", "name": "Order", "namespace": "shop", "fields": [{"name": "total", "type": "shop.Money"}]}""",
                List.of(Map.of("name", "shop.Money", "subject", "avro-money", "version", 1)));

        assertThat(decodeCents("avro", id, new byte[] {2 * 42})).isEqualTo(42);
        assertThatThrownBy(() -> decodeCents("avro", 99_999, new byte[] {0}))
                .hasMessage("the registry has no schema id 99999");
        SchemaRegistry registry =
                SchemaRegistryClient.getShared(new RegistrySettings(url, null, null, null, TlsSettings.DEFAULT));
        assertThat(registry.fetchLatestSchema("orders-value").orElseThrow().textByReferenceName())
                .containsOnlyKeys("shop.Money");
        assertThat(registry.fetchLatestSchema("missing-value")).isEmpty();
    }

    @Test
    void decodesProtobufWithReference() throws Exception {
        registerSchema("money.proto", "PROTOBUF", """
                syntax = "proto3"; package shop; message Money { int64 cents = 1; }""", List.of());
        int id = registerSchema(
                "refunds-value",
                "PROTOBUF",
                """
                syntax = "proto3"; package shop; import "money.proto"; message Refund { Money total = 1; }""",
                List.of(Map.of("name", "money.proto", "subject", "money.proto", "version", 1)));

        // The message index 0, then field 1 with a message whose field 1 is 42.
        assertThat(decodeCents("protobuf", id, new byte[] {0, 0x0A, 2, 0x08, 42}))
                .isEqualTo(42);
    }

    private static int registerSchema(String subject, String type, String schema, List<Map<String, ?>> references)
            throws Exception {
        String body = JsonMapper.shared()
                .writeValueAsString(Map.of("schemaType", type, "schema", schema, "references", references));
        HttpResponse<String> response = HTTP.send(
                HttpRequest.newBuilder(URI.create(url + "/subjects/" + subject + "/versions"))
                        .header("Content-Type", "application/vnd.schemaregistry.v1+json")
                        .POST(HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return JsonMapper.shared().readTree(response.body()).get("id").intValue();
    }

    private static long decodeCents(String format, int schemaId, byte[] payload) {
        String yaml =
                "{name: p, source: {topics: [t], format: %s, registry: {url: '%s'}}, metrics: {m: {values: {s: sum(total.cents)}}}}"
                        .formatted(format, url);
        CompiledSource source = CompiledSource.ofAll(PipelinePlan.of(PipelineFile.parse(yaml, "p.yaml", Map.of())))
                .getFirst();
        Event event = source.createEvent();
        event.setValue(ByteBuffer.allocate(5 + payload.length)
                .put((byte) 0)
                .putInt(schemaId)
                .put(payload)
                .array());
        InputFormats.createDecoder(source).decode(event);
        return event.getField(0).number().longValueExact();
    }
}
