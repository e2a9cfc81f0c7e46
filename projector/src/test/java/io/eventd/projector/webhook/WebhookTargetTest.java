package io.eventd.projector.webhook;

import static io.eventd.testing.Waits.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.BackfillScope;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.stored.JournalCodec;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.Ports;
import io.eventd.embedded.ServiceProfile;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.KafkaFutures;
import io.eventd.kafka.TopicAdmin;
import io.eventd.kafka.status.KafkaStatusReader;
import io.eventd.kafka.status.TargetStatus;
import io.eventd.projector.Projector;
import io.eventd.projector.launch.TargetProjectors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A webhook against a real broker and a receiver on loopback. */
class WebhookTargetTest {
    private record Request(
            String uri, String idempotencyKey, @Nullable String authorization, JsonNode body, int status) {
        String formatVersion() {
            return body.path("dimensionValue").asString() + body.path("events");
        }
    }

    @AutoClose
    private static KafkaBroker broker;

    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private volatile ToIntFunction<JsonNode> responder = _ -> 204;
    private HttpServer receiver;
    private Pipeline pipeline;

    @AutoClose
    private KafkaProducer<byte[], byte[]> producer;

    @AutoClose
    private KafkaStatusReader statusReader;

    @BeforeAll
    static void startBroker(@TempDir Path directory) {
        broker = KafkaBroker.start(directory, ServiceProfile.TEMPORARY);
    }

    @BeforeEach
    void createPipeline(TestInfo test) throws IOException {
        receiver = HttpServer.create(Ports.toLoopbackAddress(0), 0, "/", this::handleRequest);
        receiver.start();
        pipeline = PipelineFile.parse(
                """
                name: %s
                kafka: {bootstrap: "%s"}
                source: {topics: [events]}
                metrics: {m: {by: [user], values: {n: count(*)}}, other: {values: {n: count(*)}}}
                targets: {pager: {type: webhook, url: "http://u:hunter2@127.0.0.1:%d/hunter2?key=hunter2", metrics: [m]}}
                """.formatted(
                                test.getTestMethod().orElseThrow().getName(),
                                broker.getBootstrapServers(),
                                receiver.getAddress().getPort()),
                "p.yaml",
                Map.of());
        TopicAdmin.createOrUpdateTopics(pipeline);
        producer = KafkaClientFactory.of(pipeline).createProducer();
        statusReader = KafkaStatusReader.open(pipeline);
    }

    @AfterEach
    void stopReceiver() {
        receiver.stop(0);
    }

    @Test
    void retriesInOrderAndSkipsRejections() {
        AtomicBoolean redirects = new AtomicBoolean(true);
        responder = body -> switch (body.path("dimensionValue").asString()) {
            case "a" -> redirects.get() ? 307 : 200;
            case "b" -> 422;
            default -> 200;
        };
        sendResult(createTotal("m", "a", 1));
        sendResult(createTotal("m", "b", 1));
        sendResult(createTotal("other", "x", 1));
        sendRecord(pipeline.totalsTopic(), "m:total:x", "{".getBytes(UTF_8));
        sendResult(createTotal("m", "a", 2));
        sendResult(createTotal("m", "c", 1));
        try (Projector _ = startTarget()) {
            waitUntil(() -> readStatus().failing() && findRequests("a1").size() > 1);
            assertThat(readStatus().describe())
                    .isEqualTo("pager (webhook): lag 1 record, 2 rejected, FAILING: it redirects (HTTP 307); set url to"
                            + " the final address");
            assertThat(listAccepted()).containsExactly("c1");

            redirects.set(false);
            waitUntil(() -> readStatus().lag() == 0);
        }
        assertThat(listAccepted()).containsExactly("c1", "a1", "a2");
        assertThat(findRequests("b1")).hasSize(1);
        assertThat(findRequests("a1").stream().map(Request::idempotencyKey).distinct())
                .hasSize(1);
        assertThat(requests.stream().map(Request::idempotencyKey).distinct()).hasSize(4);
        assertThat(requests).allSatisfy(request -> {
            assertThat(request.uri()).isEqualTo("/hunter2?key=hunter2");
            assertThat(request.authorization()).isEqualTo("Basic dTpodW50ZXIy");
        });
        assertThat(readStatus().failing()).isFalse();
        assertThat(readStatus().rejectedCount()).isEqualTo(2);
    }

    @Test
    void failingResultDelaysNoOtherAndIsDeliveredAfterARestart() {
        // More results fail than are sent concurrently, and more records follow them than one batch holds.
        List<String> failingGroups =
                IntStream.range(0, 10).mapToObj(index -> "bad" + index + "-").toList();
        responder = body -> failingGroups.contains(body.path("dimensionValue").asString()) ? 500 : 200;
        failingGroups.forEach(group -> sendResult(createTotal("m", group, 1)));
        sendResult(createTotal("m", "a", 1));
        byte[] filler = createTotal("other", "x", 1).toJson();
        for (int index = 0; index < 2500; index++) {
            var _ = producer.send(
                    new ProducerRecord<>(pipeline.totalsTopic(), 0, "other:total:x".getBytes(UTF_8), filler));
        }
        sendResult(createTotal("m", "bad0-", 2));
        sendResult(createTotal("m", "a", 2));
        try (Projector _ = startTarget()) {
            waitUntil(() ->
                    readStatus().lag() == failingGroups.size() && readStatus().failing());
        }
        assertThat(listAccepted()).containsExactly("a1", "a2");
        assertThat(findRequests("bad0-2")).isEmpty();

        sendResult(createTotal("m", "a", 3));
        try (Projector _ = startTarget()) {
            waitUntil(() -> listAccepted().contains("a3"));
            responder = _ -> 200;
            waitUntil(() -> readStatus().lag() == 0);
        }
        assertThat(listAccepted())
                .startsWith("a1", "a2", "a3")
                .containsSubsequence("bad0-1", "bad0-2")
                .doesNotHaveDuplicates()
                .hasSize(4 + failingGroups.size());
        assertThat(readStatus().failing()).isFalse();
        assertThat(readStatus().rejectedCount()).isZero();
    }

    @Test
    void resultThatAlwaysGetsRetryAfterBlocksNoOther() {
        responder = body -> body.path("dimensionValue").asString().equals("limited") ? 429 : 200;
        sendResult(createTotal("m", "limited", 1));
        try (Projector _ = startTarget()) {
            waitUntil(() -> !findRequests("limited1").isEmpty());
            sendResult(createTotal("m", "limited", 2));
            sendResult(createTotal("m", "a", 1));
            waitUntil(() -> listAccepted().contains("a1"));
            responder = _ -> 200;
            waitUntil(() -> readStatus().lag() == 0);
        }
        assertThat(listAccepted()).containsExactly("a1", "limited1", "limited2");
    }

    @Test
    void startsWhereRedisIsAndResumesAfterARestart() {
        sendResult(createTotal("m", "old", 1));
        commitRedisOffset(1);
        sendResult(createTotal("m", "new", 1));
        responder = _ -> 503;
        try (Projector _ = startTarget()) {
            waitUntil(() -> readStatus().failing());
        }
        commitRedisOffset(2);

        responder = _ -> 200;
        try (Projector _ = startTarget()) {
            waitUntil(() -> readStatus().lag() == 0);
        }
        assertThat(listAccepted()).containsExactly("new1");
        assertThat(readStatus().lastError()).isEqualTo("it responds with HTTP 503");
    }

    @Test
    void omitsBackfilledHistoryAndRedundantTombstones() {
        DefinitionHistory definitions = DefinitionHistory.createInitial(pipeline);
        List<MetricVersion> versions = definitions.currentEpoch().metricVersions().stream()
                .map(version -> version.withBackfill(
                        new Backfill(1, List.of(), 0, false, List.of()), new BackfillScope(0, 0, 60_000, null)))
                .toList();
        DefinitionEpoch epoch = DefinitionEpoch.createWithoutState(1, List.of(), pipeline, versions, List.of());
        sendRecord(
                pipeline.journalTopic(),
                "definitions",
                JournalCodec.encode(
                        new DefinitionHistory(0, definitions.generations(), List.of(epoch), Map.of(), false)));

        sendResult(new MetricRecord("m", "user", "history", 0L, 60_000L, true, 1, 1, "{}"));
        sendResult(new MetricRecord("m", "user", "resolved", 0L, 60_000L, true, 1, 0, null));
        sendResult(new MetricRecord("m", "user", "recent", 60_000L, 120_000L, true, 1, 1, "{}"));
        sendResult(new MetricRecord("m", "user", "expired", null, 60_000L, false, 1, 0, null));
        sendRecord(pipeline.totalsTopic(), "m:current:expired", null);
        sendRecord(pipeline.totalsTopic(), "m:current:compacted", null);
        try (Projector _ = startTarget()) {
            waitUntil(() -> readStatus().lag() == 0);
        }
        assertThat(listAccepted()).containsExactlyInAnyOrder("resolved0", "recent1", "expired0", "compacted0");
        assertThat(findRequests("compacted0")
                        .getFirst()
                        .body()
                        .path("dimension")
                        .asString())
                .isEqualTo("user");
    }

    @Test
    void omitsTotalsThatBackfillLeavesUnchanged() {
        Stream.of("same", "changed", "returned", "afterRestart").forEach(group -> sendTotal(group, 1, 1, "{}"));
        sendResult(new MetricRecord("m", "user", "trailing", null, 60_000L, false, 1, 1, "{}"));
        sendTotal("returned", 1, 2, null);

        sendTotal("same", 2, 3, "{}");
        sendTotal("changed", 2, 3, "{\"n\":3}");
        sendTotal("returned", 2, 3, "{}");
        sendTotal("new", 2, 3, "{}");
        sendResult(new MetricRecord("m", "user", "trailing", null, 120_000L, false, 2, 3, "{}"));
        try (Projector _ = startTarget()) {
            waitUntil(() -> readStatus().lag() == 0);
        }
        sendTotal("afterRestart", 2, 3, "{}");
        sendTotal("same", 2, 4, "{}");
        try (Projector _ = startTarget()) {
            waitUntil(() -> readStatus().lag() == 0);
        }

        assertThat(requests)
                .filteredOn(request -> request.body().path("generation").asInt() == 2)
                .map(Request::formatVersion)
                .containsExactlyInAnyOrder("changed3", "returned3", "new3", "same4");
    }

    @Test
    void sendsUnchangedTotalWhosePredecessorMayHaveBeenCompacted() {
        long timestamp = System.currentTimeMillis() - TopicAdmin.TOTALS_COMPACTION_LAG.toMillis();
        for (int generation = 1; generation <= 2; generation++) {
            byte[] total =
                    new MetricRecord("m", "user", "old", null, null, false, generation, generation, "{}").toJson();
            KafkaFutures.await(producer.send(
                    new ProducerRecord<>(pipeline.totalsTopic(), 0, timestamp, "m:total:old".getBytes(UTF_8), total)));
        }

        try (Projector _ = startTarget()) {
            waitUntil(() -> readStatus().lag() == 0);
        }

        assertThat(requests).map(Request::formatVersion).containsExactly("old1", "old2");
    }

    private void handleRequest(HttpExchange exchange) throws IOException {
        try (exchange) {
            JsonNode body = JsonMapper.shared().readTree(exchange.getRequestBody());
            int status = responder.applyAsInt(body);
            requests.add(new Request(
                    exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders().getFirst("Idempotency-Key"),
                    exchange.getRequestHeaders().getFirst("Authorization"),
                    body,
                    status));
            exchange.getResponseHeaders().set("Location", "/elsewhere");
            if (status == 429) {
                exchange.getResponseHeaders().set("Retry-After", "1");
            }
            exchange.sendResponseHeaders(status, -1);
        }
    }

    private List<String> listAccepted() {
        return requests.stream()
                .filter(request -> request.status() / 100 == 2)
                .map(Request::formatVersion)
                .toList();
    }

    private List<Request> findRequests(String version) {
        return requests.stream()
                .filter(request -> request.formatVersion().equals(version))
                .toList();
    }

    private Projector startTarget() {
        return TargetProjectors.start(pipeline, pipeline.targets().getFirst());
    }

    private TargetStatus readStatus() {
        return statusReader.readStatus(List.of()).targets().getFirst();
    }

    private void commitRedisOffset(long offset) {
        try (Admin admin = KafkaClientFactory.of(pipeline).createAdmin()) {
            KafkaFutures.await(admin.alterConsumerGroupOffsets(
                            pipeline.projectorGroup(),
                            Map.of(new TopicPartition(pipeline.totalsTopic(), 0), new OffsetAndMetadata(offset)))
                    .all());
        }
    }

    private static MetricRecord createTotal(String metric, String group, long events) {
        return new MetricRecord(metric, "user", group, null, null, false, 1, events, "{}");
    }

    private void sendTotal(String group, int generation, long events, @Nullable String payload) {
        sendResult(new MetricRecord("m", "user", group, null, null, false, generation, events, payload));
    }

    private void sendResult(MetricRecord result) {
        String window = result.isTrailing() ? "current" : Objects.toString(result.windowStart(), "total");
        sendRecord(
                result.windowStart() == null ? pipeline.totalsTopic() : pipeline.metricsTopic(),
                result.metric() + ":" + window + ":" + result.dimensionValue(),
                result.toJson());
    }

    private void sendRecord(String topic, String key, byte @Nullable [] value) {
        KafkaFutures.await(producer.send(new ProducerRecord<>(topic, 0, key.getBytes(UTF_8), value)));
    }
}
