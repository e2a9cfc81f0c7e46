package io.eventd.dashboard.prometheus;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.MetricRecord;
import io.eventd.dashboard.query.ResultRepository;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.eventd.kafka.status.PipelineStatus;
import io.eventd.redis.batch.RetentionPolicyTracker;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.store.FlowReport;
import io.eventd.redis.store.RedisChannels;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.StatusReport;
import io.eventd.redis.store.StoredOffsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** Scrapes a real Redis, to which the test writes as a projector would. */
class PrometheusEndpointTest {
    private static final long MINUTE = 60_000;
    private static final long T0 = 1_700_004_600_000L;
    private static final RedisKeys KEYS = new RedisKeys("p");

    private static RedisServer server;
    private static Pipeline pipeline;
    private static RedisConnectionProvider redis;
    private static ResultRepository repository;

    private long committedAt = System.currentTimeMillis();
    private String blockerCause = "PARTITION";
    private long sourceLag;
    private String backfills = "";

    @BeforeAll
    static void startServer(@TempDir Path directory) {
        server = RedisServer.start(directory, ServiceProfile.TEMPORARY);
        pipeline = PipelineFile.parse("""
                name: p
                redis: {uri: "%s"}
                sources: {s: {topics: [events]}}
                streams:
                  paid: {join: {payment: {from: s, match: id = payment.id, within: 15m}}}
                metrics:
                  total: {by: [id], values: {n: count(*), total: sum(x), big: n > 1, name: max(name)}}
                  card: {by: [id], window: {last: 1h}, values: {n: count(*)}}
                  minute: {by: [id], window: 1m, emit: live, values: {n: count(*)}}
                  latest: {by: [id], window: 1m, keep: [latest], values: {n: count(*)}}
                  visits: {by: [id], window: {gap: 1m}, values: {n: count(*)}}
                  best: {by: [id, job], window: 1m, top: {n: 2, by: n, per: [id]}, values: {n: count(*)}}
                  joined: {from: paid, by: [id], window: 1m, values: {n: count(*)}}
                """.formatted(server.getUri()), "p.yaml", Map.of());
        redis = new RedisConnectionProvider(pipeline);
        repository = new ResultRepository(pipeline);
    }

    @AfterAll
    static void stopServer() {
        repository.close();
        redis.close();
        server.close();
    }

    @BeforeEach
    void resetRedis() {
        redis.commands().flushall();
        setCaughtUpTime(System.currentTimeMillis());
    }

    @Test
    void exportsNumbersAndBooleansOfRunningTotals() {
        writeResult("total", "a", null, null, "{\"n\":3,\"total\":1E+400,\"big\":true,\"name\":\"x\"}");
        writeResult("total", "b", null, null, "{\"n\":1,\"total\":null,\"big\":false,\"name\":null}");

        assertThat(scrape("eventd_result_"))
                .containsExactly(
                        "eventd_result_total_n{pipeline=\"p\",id=\"a\"} 3.0",
                        "eventd_result_total_n{pipeline=\"p\",id=\"b\"} 1.0",
                        "eventd_result_total_total{pipeline=\"p\",id=\"a\"} +Inf",
                        "eventd_result_total_big{pipeline=\"p\",id=\"a\"} 1.0",
                        "eventd_result_total_big{pipeline=\"p\",id=\"b\"} 0.0");
    }

    @Test
    void keepsLabelValuesTextAndDistinct() {
        List.of("%null", "(null)", "", "a%3A%253A\\\"} 1\nup 0")
                .forEach(group -> writeResult("total", group, null, null, "{\"n\":1}"));

        assertThat(scrape("eventd_result_total_n"))
                .map(line -> line.replace("eventd_result_total_n{pipeline=\"p\",id=", ""))
                .containsExactlyInAnyOrder(
                        "\"(null)\"} 1.0", "\"((null))\"} 1.0", "\"\"} 1.0", "\"a:%3A\\\\\\\"} 1\\nup 0\"} 1.0");
    }

    @Test
    void separatesClosedAndOpenWindowAndDropsGroupsOfEarlierWindows() {
        for (String metric : List.of("minute", "latest")) {
            writeWindow(metric, "gone", T0, 1);
            writeWindow(metric, "a", T0 + MINUTE, 2);
            setWatermark(metric, T0 + 2 * MINUTE + 5000);
        }
        writeWindow("minute", "a", T0 + 2 * MINUTE, 3);

        assertThat(scrape("eventd_result_"))
                .containsExactly(
                        "eventd_result_minute_n{pipeline=\"p\",id=\"a\"} 2.0",
                        "eventd_result_latest_n{pipeline=\"p\",id=\"a\"} 2.0");
        assertThat(scrape("eventd_open_")).containsExactly("eventd_open_minute_n{pipeline=\"p\",id=\"a\"} 3.0");
    }

    @Test
    void dropsLastWindowOfIdleInputButWaitsForJoin() {
        // The join holds back the window after this one.
        long start = Math.floorDiv(committedAt - 15 * MINUTE, MINUTE) * MINUTE - MINUTE;
        for (String metric : List.of("minute", "joined")) {
            writeWindow(metric, "a", start, 1);
            setWatermark(metric, start + MINUTE);
        }
        assertThat(scrape("eventd_result_")).hasSize(2);

        blockerCause = "WALL_CLOCK";
        assertThat(scrape("eventd_result_")).containsExactly("eventd_result_joined_n{pipeline=\"p\",id=\"a\"} 1.0");
    }

    @Test
    void exportsNewestRecentSessionOfEachGroup() {
        writeWindow("visits", "gone", T0, 1);
        writeResult("visits", "a", T0 + 1, T0 + 90_000, "{\"n\":2}");
        writeWindow("visits", "a", T0 + 91_000, 3);
        setWatermark("visits", T0 + 140_000);

        assertThat(scrape("eventd_result_")).containsExactly("eventd_result_visits_n{pipeline=\"p\",id=\"a\"} 3.0");
    }

    @Test
    void exportsEachEntryOfRanking() {
        String ranking = "{\"top\":[{\"dimensionValue\":\"a:x\",\"n\":5},{\"dimensionValue\":\"a:y\",\"n\":4}]}";
        writeResult("best", "a", T0, T0 + MINUTE, ranking);
        setWatermark("best", T0 + MINUTE);

        assertThat(scrape("eventd_result_"))
                .containsExactly(
                        "eventd_result_best_n{pipeline=\"p\",id=\"a\",by_job=\"x\"} 5.0",
                        "eventd_result_best_n{pipeline=\"p\",id=\"a\",by_job=\"y\"} 4.0");
    }

    @Test
    void countsResultsBeyondLimitAndThoseOfEarlierDimension() {
        writeRecords(IntStream.range(0, 3200)
                .mapToObj(index -> new MetricRecord("total", "id", "g" + index, null, null, false, 2, 1, "{\"n\":1}"))
                .toList());
        writeRecords(List.of(new MetricRecord("total", "country", "DE", null, null, false, 1, 1, "{\"n\":1}")));

        assertThat(scrape("eventd_result_"))
                .hasSize(CurrentResultReader.MAX_SERIES / 4)
                .noneMatch(line -> line.contains("DE"));
        assertThat(scrape("eventd_results_omitted"))
                .contains("eventd_results_omitted{pipeline=\"p\",metric=\"total\"} 701.0");
    }

    @Test
    void withholdsTrailingResultsWithOldAsOfTime() {
        writeResult("card", "a", null, T0, "{\"n\":1}");
        setWatermark("card", System.currentTimeMillis());
        assertThat(scrape("eventd_result_")).containsExactly("eventd_result_card_n{pipeline=\"p\",id=\"a\"} 1.0");

        setWatermark("card", T0);
        assertWithheld("card");
    }

    @Test
    void withholdsResultsDuringBacklogBackfillOrOutage() {
        writeResult("total", "a", null, null, "{\"n\":1}");
        assertThat(scrape("eventd_results_up")).contains("eventd_results_up{pipeline=\"p\",metric=\"total\"} 1.0");

        sourceLag = 1_000_000;
        assertWithheld("total");
        sourceLag = 0;
        backfills = "{\"metrics\":[\"total\"],\"phase\":\"reading\",\"read\":0,\"total\":1}";
        assertWithheld("total");
        backfills = "";
        setCaughtUpTime(T0);
        assertWithheld("total");
        setCaughtUpTime(System.currentTimeMillis());
        committedAt = T0;
        assertWithheld("total");
    }

    private void assertWithheld(String metric) {
        assertThat(scrape("eventd_result_")).isEmpty();
        assertThat(scrape("eventd_results_up"))
                .contains("eventd_results_up{pipeline=\"p\",metric=\"" + metric + "\"} 0.0");
    }

    private List<String> scrape(String prefix) {
        StatusReport report =
                StatusReport.of(createStatus(), DefinitionHistory.createInitial(pipeline), List.of(), FlowReport.EMPTY);
        redis.commands().set(KEYS.statusKey(), report.toJson());
        return PrometheusEndpoint.exportGauges(repository)
                .lines()
                .filter(line -> line.startsWith(prefix))
                .toList();
    }

    private PipelineStatus createStatus() {
        String metrics = pipeline.metrics().stream()
                .map(metric -> "{\"name\":\"%s\",\"sources\":[\"s\"],\"holdUp\":{\"cause\":\"%s\"}}"
                        .formatted(metric.name(), blockerCause))
                .collect(Collectors.joining(","));
        String json = """
                {"pipeline":"p","at":%d,"committedAt":%d,"counts":%s,"partitions":[],"redis":{},"warnings":[],
                 "sources":[{"name":"s","topics":["events"],"unread":%d,"clock":0,"outOfOrder":0,"idleTimeout":0}],
                 "metrics":[%s],"backfills":[%s]}""".formatted(
                        System.currentTimeMillis(),
                        committedAt,
                        JsonMapper.shared().writeValueAsString(EventCounters.ZERO),
                        sourceLag,
                        metrics,
                        backfills);
        return JsonMapper.shared().readValue(json, PipelineStatus.class);
    }

    private static void setCaughtUpTime(long millis) {
        redis.commands().hset(KEYS.offsetsKey(), StoredOffsets.CAUGHT_UP_AT_FIELD, Long.toString(millis / 1000));
    }

    private static void setWatermark(String metric, long millis) {
        redis.commands().hset(KEYS.metricWatermarksKey(), metric, Long.toString(millis));
    }

    private static void writeWindow(String metric, String group, long start, long count) {
        writeResult(metric, group, start, start + MINUTE, "{\"n\":" + count + "}");
    }

    private static void writeResult(
            String metric, String group, @Nullable Long start, @Nullable Long end, String payload) {
        writeRecords(List.of(new MetricRecord(metric, "id", group, start, end, start != null, 1, 1, payload)));
    }

    private static void writeRecords(List<MetricRecord> records) {
        WriteBatch batch = new WriteBatch(
                KEYS,
                RedisChannels.of(pipeline),
                new RetentionPolicyTracker(pipeline.metrics()).getPolicies(),
                WriteBatch.Kind.REPLAY);
        records.forEach(record -> batch.add(new ConsumerRecord<>(
                "results",
                0,
                0,
                System.currentTimeMillis(),
                TimestampType.CREATE_TIME,
                0,
                0,
                null,
                record.toJson(),
                new RecordHeaders(),
                Optional.empty())));
        redis.awaitStatus(redis.sendBatch(RedisConnectionProvider.loadScript("apply.lua"), batch.serialize()));
    }
}
