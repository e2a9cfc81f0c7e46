package io.eventd.audit.search;

import static io.eventd.testing.Waits.createWait;
import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.report.AuditReport;
import io.eventd.audit.report.AuditReportBuilder;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.RetriableException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TargetConfig;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.MetricRecord;
import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.ServiceProfile;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.KafkaFutures;
import io.eventd.kafka.TopicAdmin;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.status.KafkaStatusReader;
import io.eventd.kafka.status.ResultTopicOffsets;
import io.eventd.kafka.status.TargetStatus;
import io.eventd.projector.Projector;
import io.eventd.projector.delivery.Delivery;
import io.eventd.projector.launch.TargetProjectors;
import io.eventd.projector.search.SearchSender;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The search target and its audit, against a real OpenSearch. */
@Tag("slow")
final class SearchTargetTest {
    private static final long T0 = 1_700_000_040_000L;
    private static final List<String> VALUES = List.of(
            "1",
            "1.5",
            "\"N/A\"",
            "\"2024-01-01\"",
            "true",
            "null",
            "{\"a\":1}",
            "[1,\"x\",[2]]",
            "12345678901234567890.5");

    @AutoClose
    private static KafkaBroker broker;

    @AutoClose
    private static OpenSearchServer server;

    @TempDir
    private Path directory;

    @AutoClose
    private ThrottlingProxy proxy;

    @AutoClose
    private KafkaProducer<byte[], byte[]> producer;

    private Pipeline pipeline;
    private String indexPath;
    private final Random random = new Random(19);
    private final Map<String, JsonNode> expectedPayloads = new HashMap<>();

    /** The process that the test kills. Its argument is the text of a pipeline file. */
    public static final class TargetProcess {
        private TargetProcess() {}

        public static void main(String[] arguments) {
            startTarget(PipelineFile.parse(arguments[0], "p.yaml", Map.of()))
                    .termination()
                    .join();
        }
    }

    @BeforeAll
    static void startServers(@TempDir Path kafkaDirectory, @TempDir Path searchDirectory) throws IOException {
        broker = KafkaBroker.start(kafkaDirectory, ServiceProfile.TEMPORARY);
        server = new OpenSearchServer(searchDirectory);
    }

    @BeforeEach
    void createPipeline(TestInfo test) throws IOException {
        String name = test.getTestMethod().orElseThrow().getName().toLowerCase(Locale.ROOT);
        proxy = new ThrottlingProxy(server.getClient());
        pipeline = PipelineFile.parse(formatPipeline(name, name), "p.yaml", Map.of());
        indexPath = "/" + name;
        TopicAdmin.createOrUpdateTopics(pipeline);
        producer = KafkaClientFactory.of(pipeline).createProducer();
    }

    @Test
    void documentsEqualResultsAfterFaults() {
        for (int kill = 0; kill < 2; kill++) {
            sendRandomResults(3000);
            long lag = readStatus(pipeline).lag();
            ChildProcess process = ChildProcess.startJava(
                    TargetProcess.class.getName(),
                    List.of("-XX:TieredStopAtLevel=1"),
                    List.of(formatPipeline(pipeline.name(), pipeline.name())),
                    directory.resolve("target.log"));
            createWait()
                    .failFast(() -> !process.isAlive())
                    .until(() -> readStatus(pipeline).lag() < lag);
            process.kill();
        }
        proxy.throttledRequests.set(3);
        proxy.partlyThrottledRequests.set(3);
        sendRandomResults(3000);
        try (Projector _ = startTarget(pipeline)) {
            assertDocumentsEqualResults();
            assertThat(proxy.throttledRequests).hasValue(0);
            assertThat(proxy.partlyThrottledRequests).hasValue(0);
            assertThat(readStatus(pipeline).lastError()).contains("429");

            // The first deletion meets a bulk request, and the second idle topics.
            server.sendRequest("DELETE", indexPath, "");
            sendRandomResults(100);
            assertDocumentsEqualResults();
            server.sendRequest("DELETE", indexPath, "");
            assertDocumentsEqualResults();
        }
        JsonNode fields =
                server.sendRequest("GET", indexPath, "").path(pipeline.name()).at("/mappings/properties");
        assertThat(fields.at("/numbers/properties/v/type").asString()).isEqualTo("double");
        assertThat(fields.at("/texts/properties/v/type").asString()).isEqualTo("keyword");
        assertThat(fields.at("/by/properties/user_id/type").asString()).isEqualTo("keyword");
        assertThat(readStatus(pipeline).rejectedCount()).isZero();

        Map<String, JsonNode> documents = readDocuments();
        server.sendRequest("PUT", indexPath + "/_settings", "{\"index.gc_deletes\": \"0s\"}");
        replayShuffled();
        assertThat(readDocuments()).isEqualTo(documents);
        server.sendRequest("DELETE", indexPath, "");
        replayShuffled();
        assertThat(readDocuments()).isEqualTo(documents);
    }

    @Test
    void skipsRejectedDocuments() {
        server.sendRequest("PUT", indexPath, """
                {"mappings": {"properties": {"numbers": {"properties": {"small": {"type": "byte"}}}}}}""");
        proxy.maxRequestBytes = 10_000;
        sendResult("m:total:a", null, null, "{\"small\":1000}");
        sendResult("m:total:b", null, null, "{\"v\":\"" + "x".repeat(10_000) + "\"}");
        sendRandomResults(100);
        try (Projector _ = startTarget(pipeline)) {
            waitUntil(() -> readStatus(pipeline).lag() == 0);
        }

        assertThat(readStatus(pipeline)).satisfies(status -> {
            assertThat(status.rejectedCount()).isEqualTo(2);
            assertThat(status.failing()).isFalse();
            assertThat(status.lastError()).startsWith("it rejected the result of m at ");
        });
        AuditReport report = auditIndex();
        assertThat(report.discrepancyCounts()).isEqualTo(Map.of(CheckedOutput.SEARCH_INDEX, Map.of(Kind.MISSING, 2L)));
        assertThat(report.getVerifiedCount(CheckedOutput.SEARCH_INDEX)).isEqualTo(expectedPayloads.size() - 2);
    }

    @Test
    void auditFindsChangedDocuments() {
        sendResult("m:total:a", null, null, "{\"v\":1}");
        sendResult("m:total:b", null, null, "{\"v\":2}");
        try (Projector _ = startTarget(pipeline)) {
            assertDocumentsEqualResults();
        }
        List<String> ids = List.copyOf(readDocuments().keySet());
        String document = readDocuments().get(ids.get(0)).toString();
        server.sendRequest("PUT", indexPath + "/_doc/" + ids.get(0), document.replaceFirst("\"v\":\\d\\.0", "\"v\":7"));
        server.sendRequest("DELETE", indexPath + "/_doc/" + ids.get(1), "");
        server.sendRequest("PUT", indexPath + "/_doc/other", document);

        assertThat(auditIndex().discrepancyCounts())
                .isEqualTo(
                        Map.of(CheckedOutput.SEARCH_INDEX, Map.of(Kind.WRONG, 1L, Kind.MISSING, 1L, Kind.EXTRA, 1L)));
    }

    @Test
    void purgesExpiredMarkersAndRefusesOtherTopics() {
        long eightDaysAgo = System.currentTimeMillis() - Duration.ofDays(8).toMillis();
        KafkaFutures.await(producer.send(new ProducerRecord<byte[], byte[]>(
                pipeline.totalsTopic(), null, eightDaysAgo, "m:current:old:x".getBytes(UTF_8), null)));
        sendResult("m:current:recent:x", null, T0, null);
        try (Projector _ = startTarget(pipeline)) {
            waitUntil(() -> readStatus(pipeline).lag() == 0);
        }
        assertThat(readDocuments()).hasSize(2);

        try (Projector _ = startTarget(pipeline)) {
            waitUntilAsserted(() -> assertThat(readDocuments()).hasSize(1));
            sendResult("m:current:old:x", null, T0, "{\"v\":1}");
            assertDocumentsEqualResults();
        }

        Pipeline other = PipelineFile.parse(formatPipeline("other", pipeline.name()), "p.yaml", Map.of());
        try (Projector _ = startTarget(other)) {
            waitUntil(() -> readStatus(other).failing());
            assertThat(readStatus(other).lastError()).contains("delete the index, or set another index");
        }
    }

    private String formatPipeline(String name, String index) {
        return """
                name: %s
                kafka: {bootstrap: "%s"}
                source: {topics: [events]}
                metrics: {m: {values: {n: count(*)}}}
                targets: {search: {type: opensearch, url: "%s", index: %s}}
                """.formatted(name, broker.getBootstrapServers(), proxy.getUrl(), index);
    }

    private static Projector startTarget(Pipeline pipeline) {
        return TargetProjectors.start(pipeline, pipeline.targets().getFirst());
    }

    private void sendRandomResults(int count) {
        for (int index = 0; index < count; index++) {
            int user = random.nextInt(150);
            String group = (user == 0 ? "é".repeat(2000) : user + "%3A\"\n😀") + (user % 2 == 0 ? ":%null" : ":DE");
            String payload = random.nextInt(5) == 0
                    ? null
                    : random.nextInt(10) == 0
                            ? "{\"top\":[{\"dimensionValue\":\"a\",\"v\":1}]}"
                            : "{\"v\":" + VALUES.get(random.nextInt(VALUES.size())) + ",\"v.w\":1,\"v_w\":2}";
            long windowStart = T0 * random.nextInt(2);
            switch (random.nextInt(3)) {
                case 0 -> sendResult("m:" + windowStart + ":" + group, windowStart, windowStart + 2024, payload);
                case 1 -> sendResult("m:total:" + group, null, null, payload);
                default -> sendResult("m:current:" + group, null, T0 + index, payload);
            }
        }
        producer.flush();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A lost record fails the comparison with expectedPayloads.
    private void sendResult(
            String key, @Nullable Long windowStart, @Nullable Long windowEnd, @Nullable String payload) {
        String group = key.split(":", 3)[2];
        MetricRecord result = new MetricRecord(
                "m",
                group.contains(":") ? "user.id:country" : "k",
                group,
                windowStart,
                windowEnd,
                windowStart != null,
                1,
                1,
                payload);
        String topic = windowStart == null ? pipeline.totalsTopic() : pipeline.metricsTopic();
        producer.send(new ProducerRecord<>(topic, key.getBytes(UTF_8), result.toJson()));
        if (payload == null && result.isTrailing()) {
            producer.send(new ProducerRecord<>(topic, key.getBytes(UTF_8), null));
        }
        expectedPayloads.compute(
                key, (_, _) -> payload == null ? null : JsonMapper.shared().readTree(payload));
    }

    private void replayShuffled() {
        List<Delivery> deliveries = new ArrayList<>();
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            ResultTopicOffsets offsets =
                    ResultTopicOffsets.fetch(pipeline, reader, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET);
            reader.read(offsets.startOffsets(), offsets.endOffsets(), record -> deliveries.add(new Delivery(record)));
        }
        Collections.shuffle(deliveries, random);
        TargetConfig target = pipeline.targets().getFirst();
        try (SearchSender sender =
                new SearchSender(pipeline, target, (TargetConfig.SearchIndex) target.destination())) {
            sender.open();
            deliveries.stream()
                    .gather(Gatherers.windowFixed(1000))
                    .forEach(batch -> sender.prepareBatch(batch).run());
        }
        assertThat(deliveries).hasSizeGreaterThan(9000).noneMatch(Delivery::isPending);
    }

    private void assertDocumentsEqualResults() {
        producer.flush();
        createWait()
                .pollInterval(Duration.ofMillis(500))
                .ignoreExceptionsInstanceOf(RetriableException.class)
                .untilAsserted(() -> {
                    assertThat(readStatus(pipeline).lag()).isZero();
                    Map<String, JsonNode> payloads = readDocuments().values().stream()
                            .filter(document -> !document.path("retracted").asBoolean())
                            .collect(Collectors.toMap(
                                    SearchTargetTest::formatKey, document -> document.path("payload")));
                    assertThat(payloads).isEqualTo(expectedPayloads);
                });
        AuditReport report = auditIndex();
        assertThat(report.discrepancies()).isEmpty();
        assertThat(report.getVerifiedCount(CheckedOutput.SEARCH_INDEX)).isEqualTo(expectedPayloads.size());
    }

    private static String formatKey(JsonNode document) {
        String window = document.has("windowStart")
                ? Long.toString(
                        Instant.parse(document.path("windowStart").asString()).toEpochMilli())
                : document.has("windowEnd") ? "current" : "total";
        return "m:" + window + ":" + document.path("dimensionValue").asString();
    }

    private Map<String, JsonNode> readDocuments() {
        Map<String, JsonNode> documents = new HashMap<>();
        try (IndexScanner scanner =
                new IndexScanner(pipeline.targets().getFirst().http(), pipeline.name())) {
            scanner.scanDocuments(500, hit -> documents.put(hit.path("_id").asString(), hit.path("_source")));
        }
        return documents;
    }

    private AuditReport auditIndex() {
        AuditReportBuilder report = new AuditReportBuilder();
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline));
                SpillDirectory spillDirectory = new SpillDirectory(1 << 20)) {
            SearchIndexCheck.checkIndexes(pipeline, reader, spillDirectory, AuditOptions.defaults(), report);
        }
        return report.build(0, 0);
    }

    private TargetStatus readStatus(Pipeline statusPipeline) {
        producer.flush();
        try (KafkaStatusReader reader = KafkaStatusReader.open(statusPipeline)) {
            return reader.readStatus(List.of()).targets().getFirst();
        }
    }
}
