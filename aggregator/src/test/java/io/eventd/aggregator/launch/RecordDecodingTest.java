package io.eventd.aggregator.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.RejectionReason;
import io.eventd.testing.Waits;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Batches, headers and a failing schema registry, in a running job with a dedupe shuffle. */
class RecordDecodingTest {
    private static final String SCHEMA = """
            {"type": "record", "name": "E", "fields": [{"name": "id", "type": "int"}, {"name": "v", "type": "string"}]}""";

    private volatile boolean isRegistryAvailable = true;

    @Test
    void accountsForEachEventOfBatch() {
        try (PipelineFixture fixture = new PipelineFixture(1, "idle: 1s")) {
            fixture.configureSource(
                    "dedupe: {fields: [id], within: 1h}",
                    "{by: [_headers.tenant], values: {s: sum(v), last: last(v)}}");
            fixture.sendBytes(
                    0,
                    """
                    [{"id":1,"v":5}, oops, {"id":1,"v":5}, {"id":2,"v":"x"}, {"id":3,"v":9}, {"id":4,"v":7}]""".getBytes(UTF_8),
                    new RecordHeader("tenant", "acme".getBytes(UTF_8)),
                    new RecordHeader("authorization", "secret".getBytes(UTF_8)));
            fixture.start();

            assertThat(fixture.awaitRecordsRead(6).counters())
                    .isEqualTo(new EventCounters(3, 0, 1, 2, 0, 0, 0, 0, Map.of()));
            Waits.waitUntilAsserted(() -> {
                assertThat(fixture.readResults(fixture.pipeline.totalsTopic()))
                        .isNotEmpty()
                        .last()
                        .satisfies(result -> assertThat(result.toJson())
                                .asString(UTF_8)
                                .contains("\"acme\"", "\"s\":21", "\"last\":7"));
                assertThat(fixture.readDeadLetters())
                        .extracting(DeadLetter::eventIndex, DeadLetter::value, DeadLetter::headers)
                        .containsExactlyInAnyOrder(
                                tuple(1, "oops", Map.of("tenant", "acme")),
                                tuple(3, "{\"id\":2,\"v\":\"x\"}", Map.of("tenant", "acme")));
            });
        }
    }

    @Test
    @Tag("slow")
    void pausesOnlyPartitionThatWaitsForRegistry() throws IOException {
        HttpServer registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        registry.createContext("/", this::handleRegistryRequest);
        registry.start();
        try (PipelineFixture fixture = new PipelineFixture(2, "idle: 1s")) {
            fixture.configureSource(
                    "format: avro, registry: {url: 'http://127.0.0.1:%d'}, time: {idle: 1s}, dedupe: {fields: [id], within: 1h}"
                            .formatted(registry.getAddress().getPort()),
                    "{values: {s: sum(v)}}");
            fixture.sendBytes(0, encodeRecord(1, 1, '1'));
            fixture.start();
            fixture.awaitRecordsRead(1);

            isRegistryAvailable = false;
            fixture.sendBytes(0, encodeRecord(1, 2, '1'));
            fixture.sendBytes(0, encodeRecord(2, 3, '1'));
            fixture.sendBytes(0, encodeRecord(1, 4, '1'));
            fixture.awaitProgress(progress -> !progress.describeWaits().isEmpty());
            fixture.sendBytes(1, encodeRecord(1, 5, '1'));
            CheckpointProgress waiting =
                    fixture.awaitProgress(progress -> progress.counters().counted() == 3
                            && progress.partitions().get(1).nextOffset() == 1
                            && progress.partitions().get(1).idle());
            assertThat(waiting.describeWaits()).singleElement().asString().contains("schema id 2", "HTTP 503");
            assertThat(waiting.partitions().getFirst().nextOffset()).isEqualTo(2);
            assertThat(waiting.partitions().getFirst().idle()).isFalse();

            fixture.stop();
            fixture.start();
            fixture.awaitProgress(progress -> progress.checkpointId() > waiting.checkpointId() + 5
                    && !progress.describeWaits().isEmpty());
            fixture.sendBytes(0, encodeRecord(2, 6, 'x'));
            new Random(1)
                    .ints(200, 1_000_000, Integer.MAX_VALUE)
                    .forEach(id -> fixture.sendBytes(0, encodeRecord(id, 7, '1')));
            isRegistryAvailable = true;

            CheckpointProgress recovered = fixture.awaitRecordsRead(206);
            assertThat(recovered.counters()).isEqualTo(new EventCounters(5, 0, 0, 201, 0, 0, 0, 0, Map.of()));
            assertThat(recovered.describeWaits()).isEmpty();
            Waits.waitUntilAsserted(() -> assertThat(fixture.readDeadLetters())
                    .filteredOn(deadLetter -> deadLetter.reason() != RejectionReason.UNKNOWN_SCHEMA)
                    .singleElement()
                    .satisfies(deadLetter -> {
                        assertThat(deadLetter.decodeValue()).isEqualTo(encodeRecord(2, 6, 'x'));
                        assertThat(deadLetter.decoded()).isEqualTo("{\"id\":6,\"v\":\"x\"}");
                    }));
        } finally {
            registry.stop(0);
        }
    }

    private static byte[] encodeRecord(int schemaId, int id, char value) {
        return ByteBuffer.allocate(8)
                .put((byte) 0)
                .putInt(schemaId)
                .put(new byte[] {(byte) (2 * id), 2, (byte) value})
                .array();
    }

    private void handleRegistryRequest(HttpExchange exchange) throws IOException {
        try (exchange) {
            boolean isKnown = exchange.getRequestURI().getPath().matches("/schemas/ids/[12]");
            byte[] body = JsonMapper.shared()
                    .writeValueAsBytes(isKnown ? Map.of("schema", SCHEMA) : Map.of("error_code", 40403));
            exchange.sendResponseHeaders(!isRegistryAvailable ? 503 : isKnown ? 200 : 404, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
