package io.eventd.aggregator.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.engine.InputMode;
import io.eventd.testing.Waits;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Several sources in one job. {@code out-of-order} is an hour, so windows close only by stream time and never by the
 * wall clock. Each source has an event every five minutes.
 */
@Tag("slow")
class IndependentSourcesTest {
    private static final long START_TIME = Instant.parse("2023-11-14T00:00:00Z").toEpochMilli();

    private final PipelineFixture fixture = new PipelineFixture(1, "idle: 1s");

    @AfterEach
    void close() {
        fixture.close();
    }

    @Test
    void eachMetricWaitsOnlyForItsSources() throws Exception {
        createTopics("recent", "old", "empty", "added");
        sendEvents("recent", 1440, 1560);
        sendEvents("old", 0, 120);
        start(
                2,
                List.of("recent", "old", "empty", "missing"),
                "recent: recent",
                "old: old",
                "union: [recent, empty]",
                "blocked: [recent, missing]");

        awaitCounts(Map.of("recent 24", 12L, "old 0", 12L, "union 24", 12L));
        CheckpointProgress progress =
                fixture.awaitProgress(committed -> committed.metricWatermarks().containsKey("union"));
        assertThat(progress.metricWatermarks()).doesNotContainKey("blocked");
        assertThat(progress.getInput(List.of(getTopic("old"))).streamTime()).isEqualTo(START_TIME + 120 * 60_000);
        fixture.stop();

        sendEvents("added", 0, 30);
        start(1, List.of("added", "old"), "added: added", "old: old");
        sendEvents("added", 35, 180);
        sendEvents("old", 125, 180);

        awaitCounts(Map.of("recent 24", 12L, "old 0", 12L, "union 24", 12L, "old 1", 12L, "added 1", 12L));
        assertThat(fixture.awaitProgress(
                                committed -> committed.metricWatermarks().containsKey("added"))
                        .partitions())
                .map(CheckpointProgress.PartitionPosition::topic)
                .containsOnly(getTopic("added"), getTopic("old"));
        assertThat(fixture.readDeadLetters()).isEmpty();
    }

    private String getTopic(String source) {
        return fixture.name + "-" + source;
    }

    private void createTopics(String... sources) throws Exception {
        fixture.admin
                .createTopics(Stream.of(sources)
                        .map(source -> new NewTopic(getTopic(source), 1, (short) 1))
                        .toList())
                .all()
                .get();
    }

    /** @param metrics each is a name and its {@code from}, separated by a colon */
    private void start(int parallelism, List<String> sources, String... metrics) {
        StringBuilder yaml = new StringBuilder(
                """
                name: %s
                kafka: {bootstrap: "%s"}
                flink: {execution.checkpointing.interval: 100ms, parallelism.default: %d}
                sources:
                """.formatted(fixture.name, fixture.pipeline.kafka().bootstrap(), parallelism));
        for (String source : sources) {
            yaml.append("  %s: {topics: [%s], start: %s, time: {field: t, out-of-order: 1h, idle: 1s}}\n"
                    .formatted(source, getTopic(source), source.equals("added") ? "latest" : "earliest"));
        }
        yaml.append("metrics:\n");
        for (String metric : metrics) {
            yaml.append("  %s, window: 1h, values: {n: count(*)}}\n".formatted(metric.replace(": ", ": {from: ")));
        }
        fixture.pipeline = PipelineFile.parse(yaml.toString(), "test.yaml", Map.of());
        fixture.aggregator = LocalAggregator.open(fixture.pipeline, fixture.dataDirectory, InputMode.STREAM);
        fixture.aggregator.submit(fixture.pipeline, new RestoreOptions(true, false, null, null));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A record that is lost shows in the results.
    private void sendEvents(String source, int firstMinute, int lastMinute) {
        try (KafkaProducer<byte[], byte[]> producer = fixture.clients().createProducer()) {
            for (int minute = firstMinute; minute <= lastMinute; minute += 5) {
                producer.send(new ProducerRecord<>(
                        getTopic(source), ("{\"t\":" + (START_TIME + minute * 60_000L) + "}").getBytes(UTF_8)));
            }
        }
    }

    /** Waits for the latest counts, keyed by metric name and window start in hours. */
    private void awaitCounts(Map<String, Long> expected) {
        Waits.waitUntilAsserted(() -> {
            Map<String, Long> counts = new TreeMap<>();
            fixture.readResults()
                    .forEach(result -> counts.put(
                            result.metric() + " " + (result.windowStart() - START_TIME) / 3_600_000, result.events()));
            assertThat(counts).isEqualTo(expected);
        });
    }
}
