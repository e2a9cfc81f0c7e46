package io.eventd.audit;

import static io.eventd.audit.OutputCopies.auditWithProjector;
import static io.eventd.audit.OutputCopies.findLastRecord;
import static io.eventd.audit.OutputCopies.summarizeDiscrepancies;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.CodedOutputStream;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.audit.OutputCopies.OutputRecord;
import io.eventd.audit.report.AuditReport;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.testing.SharedServices;
import io.eventd.testing.Waits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** The audit accepts the real output of sources in three formats and of streams, and finds each error put into it. */
class SeveralSourcesAuditTest {
    private static final long T0 = 1_700_004_600_000L;
    private static final RestoreOptions RESET = new RestoreOptions(true, false, null, null);
    private static final String REFUND_SCHEMA = """
            {"type": "record", "name": "Refund", "fields": [
              {"name": "id", "type": "string"}, {"name": "at", "type": "long"}, {"name": "amount", "type": "int"}]}""";

    private final Set<String> schemaPaths = ConcurrentHashMap.newKeySet();
    private HttpServer registry;
    private KafkaProducer<byte[], byte[]> producer;
    private String topicPrefix;

    @TempDir
    Path directory;

    @BeforeEach
    void startRegistry() throws IOException {
        schemaPaths.add("/schemas/ids/1");
        registry = HttpServer.create(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", this::serveSchema);
        registry.start();
        Files.writeString(
                directory.resolve("shipment.proto"),
                "syntax = \"proto3\"; message Shipment { int64 t = 1; int32 weight = 2; }");
    }

    @AfterEach
    void stopClients() {
        producer.close();
        registry.stop(0);
    }

    @Test
    void acceptsCorrectOutputAndFindsEachError() throws IOException {
        Pipeline pipeline = createTopics("market");
        sendOrder(formatOrder("o0", 10, "3"));
        sendOrder("[" + formatOrder("o1", 70, "3") + ",{}," + formatOrder("o1", 71, "3") + "]");
        sendOrder(formatOrder("o2", 130, "\"N/A\""));
        sendOrder(formatOrder("o3", 190, "3"));
        sendRefund(encodeRefund(1, "o0", 20));
        sendRefund(Arrays.copyOf(encodeRefund(1, "r1", 21), 7));
        sendRefund(encodeRefund(2, "r2", 22));
        sendShipment(30);
        try (InProcessPipeline running = new InProcessPipeline(pipeline, 2, RestoreOptions.NONE)) {
            running.awaitRecordsRead(10);
        }
        schemaPaths.add("/schemas/ids/2");
        for (int second : List.of(200, 250, 310, 370, 11)) {
            sendOrder(formatOrder("later" + second, second, "3"));
        }
        sendRefund(encodeRefund(2, "r3", 310));
        sendRefund(encodeRefund(1, "r4", 185));
        Pipeline upgraded = parsePipeline("market", 10);
        try (InProcessPipeline running = new InProcessPipeline(upgraded, 1, RESET)) {
            running.awaitCheckpoint(progress -> progress.counters().recordsRead() == 17
                    && progress.metricWatermarks().getOrDefault("net", 0L) == T0 + 190_000);

            AuditReport report = Auditor.audit(upgraded, AuditOptions.defaults());

            assertThat(report.discrepancies()).isEmpty();
            assertThat(report.unverifiableCounts()).isEqualTo(Map.of(UnverifiableReason.SCHEMA_UNKNOWN, 1L));
            assertThat(report.recordsRead()).isEqualTo(15);
            assertThat(report.getVerifiedCount(CheckedOutput.RESULTS)).isEqualTo(10 + 3 + 1 + 1);
            assertThat(report.getVerifiedCount(CheckedOutput.DEAD_LETTERS)).isEqualTo(4);
        }

        Pipeline corrupted = parsePipeline("bad-market", 10);
        OutputCopies.copyWithCorruption(upgraded, corrupted, SeveralSourcesAuditTest::corruptOutput);

        assertThat(summarizeDiscrepancies(auditWithProjector(corrupted)))
                .containsExactlyInAnyOrder(
                        "RESULTS WRONG " + formatSubject("skus", 0, "A"),
                        "RESULTS EXTRA " + formatSubject("skus", 2, "A"),
                        "RESULTS WRONG " + formatSubject("skus", 3, "B"),
                        "RESULTS WRONG " + formatSubject("skus", 4, "B"),
                        "RESULTS WRONG " + formatSubject("net", 0, "global"),
                        "RESULTS WRONG " + formatSubject("net", 1, "global"),
                        "RESULTS CLOSED_EARLY " + formatSubject("net", 4, "global"),
                        "RESULTS EXTRA " + formatSubject("net", 4, "global"),
                        "RESULTS MISSING channels, total, group web",
                        "RESULTS WRONG weight, total, group global",
                        "DEAD_LETTERS WRONG market.orders:0:1, event 1",
                        "DEAD_LETTERS WRONG market.refunds:0:1",
                        "JOURNAL WRONG count of duplicate",
                        "JOURNAL WRONG events read");
    }

    private static void corruptOutput(List<OutputRecord> output) {
        // One row for each order, instead of one for each item.
        findResult(output, "skus", 0, "A").replace("{\"revenue\":40}", "{\"revenue\":70}");
        // The valid row of an event whose other row is invalid.
        output.add(moveResult(findResult(output, "skus", 1, "A"), 1, 2));
        // The new definition of the stream applies both before and after the upgrade.
        findResult(output, "skus", 3, "B").replace("{\"revenue\":60}", "{\"revenue\":33}");
        findResult(output, "skus", 4, "B").replace("{\"revenue\":30}", "{\"revenue\":3}");
        // A refund taken for a duplicate of the order with its id, and a duplicate in a batch that was counted.
        findResult(output, "net", 0, "global").replace("{\"net\":96}", "{\"net\":100}");
        findResult(output, "net", 1, "global").replace("{\"net\":100}", "{\"net\":200}");
        // A window that only the orders have passed.
        output.add(moveResult(findResult(output, "net", 2, "global"), 2, 4));
        output.removeIf(record -> record.topic.equals("-totals") && record.json.contains("\"web\""));
        findLastRecord(output, "\"metric\":\"weight\"").replace("{\"sum\":5}", "{\"sum\":6}");
        findLastRecord(output, "\"eventIndex\":1").replace("no-time", "malformed");
        findLastRecord(output, "market.refunds", "\"malformed\"").replace("\"net\"", "\"net\",\"skus\"");
        output.forEach(record -> record.json = record.json.replace("\"duplicates\":1", "\"duplicates\":0"));
    }

    @Test
    @Tag("slow")
    void reportsOutputOfRemovedSourceAsUnverifiable() throws IOException {
        Pipeline pipeline = createTopics("reduced");
        sendOrder(formatOrder("o0", 10, "3"));
        sendOrder(formatOrder("o1", 400, "3"));
        sendRefund(encodeRefund(1, "r0", 20));
        sendRefund(new byte[] {0});
        sendRefund(encodeRefund(1, "r1", 400));
        try (InProcessPipeline running = new InProcessPipeline(pipeline, 1, RestoreOptions.NONE)) {
            running.awaitCheckpoint(progress -> progress.metricWatermarks().getOrDefault("net", 0L) == T0 + 280_000);
        }
        String yaml = formatYaml("reduced", 1).replaceAll("(?m)^  (refunds|net|channels):.*\n", "");
        sendOrder(formatOrder("o2", 500, "3"));
        try (InProcessPipeline running = new InProcessPipeline(parseYaml(yaml), 1, RESET)) {
            running.awaitRecordsRead(6);
        }
        try (InProcessPipeline running = new InProcessPipeline(pipeline, 1, RESET)) {
            running.awaitRecordsRead(9);

            AuditReport report = Auditor.audit(pipeline, AuditOptions.defaults());

            assertThat(report.discrepancies()).isEmpty();
            assertThat(report.unverifiableCounts()).containsOnlyKeys(UnverifiableReason.SOURCE_REMOVED);
            assertThat(report.getVerifiedCount(CheckedOutput.DEAD_LETTERS)).isEqualTo(1);
        }
    }

    private Pipeline createTopics(String name) {
        topicPrefix = name;
        Pipeline pipeline = parsePipeline(name, 1);
        TopicAdmin.createInputTopics(pipeline, 1);
        producer = KafkaClientFactory.of(pipeline).createProducer();
        return pipeline;
    }

    private Pipeline parsePipeline(String name, int revenueFactor) {
        return parseYaml(formatYaml(name, revenueFactor));
    }

    private Pipeline parseYaml(String yaml) {
        return SharedServices.withSharedAddresses(
                PipelineFile.parse(yaml, directory.resolve("market.yaml").toString(), Map.of()));
    }

    private String formatYaml(String name, int revenueFactor) {
        return """
                name: %1$s
                sources:
                  orders: {topics: [%2$s.orders], time: {field: t, out-of-order: 5s, lateness: 10s, idle: 1h}, dedupe: {fields: [id], within: 1h}}
                  refunds: {topics: [%2$s.refunds], format: avro, registry: {url: "http://127.0.0.1:%3$d"}, fields: {amount: -amount, t: at * 1000}, time: {field: t, out-of-order: 2m, lateness: 10s, idle: 1h}, dedupe: {fields: [id], within: 1h}}
                  shipments: {topics: [%2$s.shipments], format: protobuf, schema: shipment.proto, time: {field: t, idle: 1h}}
                streams:
                  lines: {from: orders, unnest: {item: items}, fields: {total: item.price * item.quantity * %4$d}, where: item.quantity > 0}
                metrics:
                  skus: {from: lines, by: [item.sku], window: 1m, values: {revenue: sum(total)}}
                  net: {from: [orders, refunds], window: 1m, values: {net: sum(amount)}}
                  channels: {from: refunds, by: [_headers.channel], values: {n: count(*)}}
                  weight: {from: shipments, values: {sum: sum(weight)}}
                """.formatted(name, topicPrefix, registry.getAddress().getPort(), revenueFactor);
    }

    private static String formatOrder(String id, int second, String lastPrice) {
        return """
                {"id": "%s", "t": %d, "amount": 100, "items": [{"sku": "A", "price": 2, "quantity": 2},
                 {"sku": "C", "price": 9, "quantity": 0}, {"sku": "B", "price": %s, "quantity": 1}]}""".formatted(id, T0 + second * 1000L, lastPrice);
    }

    private static byte[] encodeRefund(int schemaId, String id, int second) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.writeBytes(new byte[] {0, 0, 0, 0, (byte) schemaId});
        Encoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
        out.writeString(id);
        out.writeLong(T0 / 1000 + second);
        out.writeInt(4);
        return bytes.toByteArray();
    }

    private void sendShipment(int second) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        out.writeInt64(1, T0 + second * 1000L);
        out.writeInt32(2, 5);
        out.flush();
        sendRecord("shipments", bytes.toByteArray());
    }

    private void sendOrder(String json) {
        sendRecord("orders", json.getBytes(UTF_8));
    }

    private void sendRefund(byte[] value) {
        sendRecord("refunds", value);
    }

    private void sendRecord(String source, byte[] value) {
        var record = new ProducerRecord<byte[], byte[]>(topicPrefix + "." + source, value);
        record.headers().add("channel", "web".getBytes(UTF_8));
        assertThat(producer.send(record)).succeedsWithin(Waits.DEFAULT_TIMEOUT);
    }

    private void serveSchema(HttpExchange exchange) throws IOException {
        boolean found = schemaPaths.contains(exchange.getRequestURI().getPath());
        byte[] body = JsonMapper.shared()
                .writeValueAsBytes(
                        found ? Map.of("schema", REFUND_SCHEMA) : Map.of("error_code", 40403, "message", "not found"));
        try (exchange) {
            exchange.sendResponseHeaders(found ? 200 : 404, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static OutputRecord findResult(List<OutputRecord> output, String metric, int minute, String group) {
        return findLastRecord(
                output,
                "\"metric\":\"" + metric + '"',
                "\"windowStart\":" + toMillis(minute),
                "\"dimensionValue\":\"" + group + '"');
    }

    private static OutputRecord moveResult(OutputRecord result, int fromMinute, int toMinute) {
        return result.copy()
                .replace("\"windowEnd\":" + toMillis(fromMinute + 1), "\"windowEnd\":" + toMillis(toMinute + 1))
                .replace("\"windowStart\":" + toMillis(fromMinute), "\"windowStart\":" + toMillis(toMinute));
    }

    private static String formatSubject(String metric, int minute, String group) {
        return metric + ", window " + toMillis(minute) + " (" + Instant.ofEpochMilli(toMillis(minute)) + "), group "
                + group;
    }

    private static long toMillis(int minute) {
        return T0 + minute * 60_000L;
    }
}
