package io.eventd.dashboard.monitor;

import static io.eventd.testing.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.dashboard.HttpServer;
import io.eventd.embedded.Ports;
import io.eventd.kafka.status.KafkaStatus;
import io.eventd.kafka.status.ResultTopicOffsets;
import io.eventd.kafka.status.TargetStatus;
import java.io.Reader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

/** What {@code /healthz} and {@code /metrics} report for a given status of Kafka and Redis. */
class MonitorTest {
    private static final Pipeline PIPELINE = PipelineFile.parse("""
            name: p
            sources:
              orders: {topics: [orders]}
              products: {topics: [products], key: [sku]}
            streams:
              priced: {from: orders, lookup: {product: {table: products, key: [sku]}}}
            metrics:
              revenue: {from: priced, values: {n: sum(product.price)}}
            """, "p.yaml", Map.of());
    private static final TargetStatus RECOVERED_TARGET =
            new TargetStatus("search", "opensearch", 1, false, "HTTP 400", 60_000L, 3);
    private static final TargetStatus FAILING_TARGET =
            new TargetStatus("pager", "webhook", 12, true, "HTTP 503", 60_000L, 0);
    private static final String RECOVERED_LINE =
            "Target search (opensearch): lag 1 record, 3 rejected, last error at 1970-01-01T00:01:00Z: HTTP 400";

    @Test
    void returns503WithLineForEachTargetWhileOneIsFailing() throws Exception {
        HttpResponse<String> response = fetchPath("/healthz", ServiceRole.PROJECTOR, RECOVERED_TARGET, FAILING_TARGET);

        assertThat(response.statusCode()).isEqualTo(503);
        assertThat(response.body().lines())
                .containsExactly(
                        "The target pager is failing.",
                        RECOVERED_LINE,
                        "Target pager (webhook): lag 12 records, FAILING: HTTP 503");
    }

    @Test
    void returns200WithLastErrorOfRecoveredTarget() throws Exception {
        HttpResponse<String> response = fetchPath("/healthz", ServiceRole.PROJECTOR, RECOVERED_TARGET);

        assertThat(response.statusCode()).isEqualTo(200);
        assertThat(response.body().lines()).containsExactly("ok", RECOVERED_LINE);
    }

    @Test
    void ignoresTargetsInHealthOfServiceWithoutProjector() throws Exception {
        HttpResponse<String> response = fetchPath("/healthz", ServiceRole.DASHBOARD, FAILING_TARGET);

        assertThat(response.statusCode()).isEqualTo(200);
        assertThat(response.body().lines()).containsExactly("ok");
    }

    @Test
    void exportsSeriesOfTargetsAndLookups() throws Exception {
        HttpResponse<String> response = fetchPath("/metrics", ServiceRole.PROJECTOR, RECOVERED_TARGET, FAILING_TARGET);

        assertThat(response.body().lines())
                .contains(
                        "eventd_healthy 0.0",
                        "eventd_target_lag_records{pipeline=\"p\",target=\"pager\"} 12.0",
                        "eventd_target_lag_records{pipeline=\"p\",target=\"search\"} 1.0",
                        "eventd_target_up{pipeline=\"p\",target=\"pager\"} 0.0",
                        "eventd_target_up{pipeline=\"p\",target=\"search\"} 1.0",
                        "eventd_target_rejected_total{pipeline=\"p\",target=\"pager\"} 0.0",
                        "eventd_target_rejected_total{pipeline=\"p\",target=\"search\"} 3.0",
                        "eventd_lookup_misses_total{pipeline=\"p\",step=\"lookup product\",stream=\"priced\"} 7.0");
    }

    private static HttpResponse<String> fetchPath(String path, ServiceRole role, TargetStatus... targets)
            throws Exception {
        KafkaStatus kafka = createKafkaStatus(List.of(targets));
        RedisStatus redis =
                new RedisStatus(Map.of(), OptionalLong.empty(), Optional.empty(), Optional.empty(), Optional.empty());
        try (Monitor monitor = new Monitor(role);
                HttpServer server = HttpServer.startMonitoring(Ports.LOOPBACK, 0, monitor);
                HttpClient client = HttpClient.newHttpClient()) {
            PipelineMetrics metrics = new PipelineMetrics(monitor.registry(), PIPELINE.name());
            monitor.startPollingKafka(metrics, Reader::nullReader, _ -> kafka);
            monitor.startPollingRedis(metrics, Reader::nullReader, _ -> redis);
            waitUntilAsserted(() -> assertThat(monitor.getProjectorLag()).isPresent());
            URI uri = URI.create("http://" + Ports.LOOPBACK + ":" + server.port() + path);
            return client.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
        }
    }

    private static KafkaStatus createKafkaStatus(List<TargetStatus> targets) {
        String lookupStateName =
                PipelinePlan.of(PIPELINE).keyedOperators().getLast().stateName();
        EventCounters counters = EventCounters.ofRows(0, Map.of(lookupStateName, 7L));
        return new KafkaStatus(
                0,
                DefinitionHistory.createInitial(PIPELINE).currentEpoch(),
                new CheckpointProgress(1, 0, List.of(), 0, Map.of(), List.of(), counters, Map.of(), List.of()),
                CheckpointInterval.DEFAULT,
                0,
                List.of(),
                List.of(),
                new ResultTopicOffsets(Map.of(), Map.of()),
                targets);
    }
}
