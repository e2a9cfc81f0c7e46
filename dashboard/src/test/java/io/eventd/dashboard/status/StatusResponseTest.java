package io.eventd.dashboard.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.dashboard.query.JsonMappers;
import io.eventd.dashboard.status.StatusResponse.Cause;
import io.eventd.dashboard.status.StatusResponse.State;
import io.eventd.kafka.status.BackfillStatus;
import io.eventd.kafka.status.KafkaStatus;
import io.eventd.kafka.status.PipelineStatus;
import io.eventd.kafka.status.ResultTopicOffsets;
import io.eventd.kafka.status.TargetStatus;
import io.eventd.redis.client.ProjectionPhase;
import io.eventd.redis.store.FlowReport;
import io.eventd.redis.store.StatusReport;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class StatusResponseTest {
    private static final long NOW = 1_000_000;
    private static final Pipeline PIPELINE = PipelineFile.parse("""
            name: p
            sources:
              orders: {topics: [orders]}
              products: {topics: [products], key: [sku]}
            streams:
              priced: {from: orders, lookup: {product: {table: products, key: [sku]}}}
            metrics:
              revenue: {from: priced, values: {n: sum(product.price)}}
              count: {from: orders, values: {n: count(*)}}
            targets:
              pager: {type: webhook, url: "http://127.0.0.1/hook", metrics: [count]}
            """, "p.yaml", Map.of());
    private static final DefinitionHistory DEFINITIONS = DefinitionHistory.createInitial(PIPELINE);

    @ParameterizedTest
    @CsvSource({
        "0,0,COMPLETE,false,false,LIVE,",
        "0,0,REBUILDING,false,true,REBUILDING,DATA_LOSS",
        "0,0,FILLING,false,false,CATCHING_UP,PROJECTOR_LAG",
        "0,0,COMPLETE,true,false,CATCHING_UP,INPUT_LAG",
        "0,0,COMPLETE,false,true,CATCHING_UP,PROJECTOR_LAG",
        "0,20000,COMPLETE,true,false,STALE,AGGREGATOR_DOWN",
        "20000,0,REBUILDING,false,false,STALE,PROJECTOR_DOWN"
    })
    void reportsStateWithItsCause(
            long reportAgeMillis,
            long checkpointAgeMillis,
            ProjectionPhase phase,
            boolean inputBehind,
            boolean redisBehind,
            State expectedState,
            Cause expectedCause) {
        StatusReport report = createReport(
                checkpointAgeMillis, new FlowReport(inputBehind, redisBehind, Map.of(), 0, Map.of(), Map.of()));
        StatusResponse response = StatusResponse.of(report, phase, NOW + reportAgeMillis);

        assertThat(response.state()).isEqualTo(expectedState);
        assertThat(response.cause()).isEqualTo(expectedCause);
    }

    @Test
    void reportsProgressOfBackfill() {
        ObjectNode json = JsonMappers.EXACT.valueToTree(createReport(0, FlowReport.EMPTY));
        json.withArray("/status/backfills")
                .addPOJO(new BackfillStatus(List.of("revenue"), BackfillProgress.Phase.READING, 1, 4));
        StatusResponse response = StatusResponse.of(StatusReport.parse(json.toString()), ProjectionPhase.COMPLETE, NOW);

        assertThat(response.state()).isEqualTo(State.BACKFILLING);
        assertThat(response.problem()).isEqualTo("Backfill of revenue: read 1 of 4 records (25%).");
    }

    @Test
    void readsReportWithoutOptionalFields() {
        ObjectNode json = JsonMappers.EXACT.valueToTree(createReport(0, FlowReport.EMPTY));
        StatusReport report = StatusReport.parse(
                json.without(List.of("flow", "streams", "totalsSince")).toString());

        assertThat(StatusResponse.of(report, ProjectionPhase.COMPLETE, NOW).state())
                .isEqualTo(State.LIVE);
        assertThat(report.findStartTime("count")).isNull();
    }

    @Test
    void connectsSourcesStreamsMetricsAndTargets() {
        FlowReport flow = new FlowReport(
                false, false, Map.of("orders", 50.0, "products", 1.0), 7, Map.of("pager", 3.0), Map.of());
        PipelineGraph graph = PipelineGraphBuilder.buildGraph(createReport(0, flow), PIPELINE.targets());

        assertThat(graph.nodes())
                .map(node -> node.kind() + " " + node.name() + " " + node.rate())
                .containsExactly(
                        "source orders 50.0",
                        "table products 1.0",
                        "stream priced 50.0",
                        "metric revenue 50.0",
                        "metric count 50.0",
                        "target redis 7.0",
                        "target pager 3.0");
        assertThat(graph.nodes().getLast().problem()).isEqualTo("HTTP 503");
        assertThat(graph.edges())
                .contains(new PipelineGraph.Edge("source:products", "stream:priced", "lookup product"));
        assertThat(graph.edges())
                .filteredOn(edge -> edge.to().endsWith("pager"))
                .map(PipelineGraph.Edge::from)
                .containsExactly("metric:count");
    }

    @Test
    void showsMissesOfLookup() {
        PipelineGraph graph = PipelineGraphBuilder.buildGraph(createReport(0, FlowReport.EMPTY), PIPELINE.targets());

        assertThat(graph.nodes())
                .filteredOn(node -> node.name().equals("priced"))
                .flatMap(PipelineGraph.Node::details)
                .contains("misses of lookup product: 1,234");
    }

    @ParameterizedTest
    @CsvSource({
        "0, HTTP 503, 'webhook; last error at 1970-01-01T00:16:40Z: HTTP 503'",
        "2, HTTP 400, 'webhook; rejected results: 2; last error at 1970-01-01T00:16:40Z: HTTP 400'",
        "0, , webhook"
    })
    void showsLastErrorOfTargetThatIsNotFailing(long rejectedCount, String lastError, String expectedDetails) {
        TargetStatus target = new TargetStatus(
                "pager", "webhook", 0, false, lastError, lastError == null ? null : NOW, rejectedCount);
        PipelineGraph.Node node = PipelineGraphBuilder.buildGraph(
                        createReport(0, FlowReport.EMPTY, target), PIPELINE.targets())
                .nodes()
                .getLast();

        assertThat(String.join("; ", node.details())).isEqualTo(expectedDetails);
        assertThat(node.problem()).isNull();
    }

    private static StatusReport createReport(long checkpointAgeMillis, FlowReport flow) {
        return createReport(
                checkpointAgeMillis, flow, new TargetStatus("pager", "webhook", 12, true, "HTTP 503", NOW, 0));
    }

    private static StatusReport createReport(long checkpointAgeMillis, FlowReport flow, TargetStatus target) {
        String lookupStateName =
                PipelinePlan.of(PIPELINE).keyedOperators().getLast().stateName();
        KafkaStatus kafka = new KafkaStatus(
                NOW,
                DEFINITIONS.currentEpoch(),
                new CheckpointProgress(
                        1,
                        NOW - checkpointAgeMillis,
                        List.of(),
                        0,
                        Map.of(),
                        List.of(),
                        EventCounters.ofRows(0, Map.of(lookupStateName, 1234L)),
                        Map.of(),
                        List.of()),
                CheckpointInterval.DEFAULT,
                0,
                List.of(),
                List.of(),
                new ResultTopicOffsets(Map.of(), Map.of()),
                List.of(target));
        return StatusReport.of(
                PipelineStatus.of("p", kafka, new PipelineStatus.RedisStatus(0L, null, null), List.of()),
                DEFINITIONS,
                List.of(),
                flow);
    }
}
