package io.eventd.aggregator.launch;

import static io.eventd.aggregator.launch.PipelineFixture.BASE_TIME;
import static io.eventd.aggregator.launch.PipelineFixture.createEvent;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.RestorePlanner;
import io.eventd.aggregator.restore.RestoreSource;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.kafka.JournalReader;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A first start publishes no window that may lack events. */
class FirstStartTest {
    private final PipelineFixture fixture = new PipelineFixture(1, "out-of-order: 1s");

    @AfterEach
    void close() {
        fixture.close();
    }

    @Test
    void omitsWindowsWhoseEventsRetentionMayHaveDeleted() throws Exception {
        configure("earliest");
        sendEvents(0, 32);
        fixture.send(0, createEvent(14 * 86_400));
        sendEvents(32, 300);
        fixture.admin
                .deleteRecords(Map.of(new TopicPartition(fixture.topic, 0), RecordsToDelete.beforeOffset(30)))
                .all()
                .get();
        fixture.start();

        // The sample ends at second 128, and the outlier in it is ignored. The outlier counts in its own window.
        fixture.awaitCounts(Map.of(3L, 60L, 4L, 60L, 14 * 1440L, 1L));
        assertThat(fixture.readDeadLetters()).isEmpty();
        assertThat(fixture.awaitRecordsRead(271).counters().counted())
                .as("events in the running total")
                .isEqualTo(271);
        Map<String, Long> expectedStarts = Map.of("m", BASE_TIME + 180_000);
        assertThat(JournalReader.read(fixture.clients(), fixture.pipeline)
                        .getDefinitions()
                        .currentEpoch()
                        .findFirstWindowStarts())
                .isEqualTo(expectedStarts);
        assertThat(previewReprocessing().findFirstWindowStarts()).isEqualTo(expectedStarts);
    }

    @Test
    void omitsWindowsWhoseEventsStartSkips() {
        configure("latest");
        sendEvents(0, 90);
        fixture.start();
        sendEvents(90, 180);

        fixture.awaitCounts(Map.of(2L, 60L));
        assertThat(fixture.awaitRecordsRead(90).counters().counted()).isEqualTo(90);
        assertThat(previewReprocessing().findFirstWindowStarts()).isEmpty();
    }

    private void configure(String start) {
        fixture.pipeline = PipelineFile.parse(
                """
                name: %s
                kafka: {bootstrap: "%s"}
                flink: {execution.checkpointing.interval: 100ms, parallelism.default: 1}
                source: {topics: [%s], start: %s, time: {field: t, out-of-order: 1s, lateness: 1s, idle: 1s}}
                metrics:
                  m: {window: 1m, values: {n: count(*)}}
                  all: {values: {n: count(*)}}
                """.formatted(fixture.name, fixture.pipeline.kafka().bootstrap(), fixture.topic, start),
                "test.yaml",
                Map.of());
    }

    private void sendEvents(int firstSecond, int endSecond) {
        fixture.send(
                0,
                IntStream.range(firstSecond, endSecond)
                        .mapToObj(PipelineFixture::createEvent)
                        .toArray(String[]::new));
    }

    private DefinitionEpoch previewReprocessing() {
        return new RestorePlanner(
                        fixture.pipeline, new RestoreOptions(false, true, null, null), new RestoreSource.None())
                .preview()
                .upgradePlan()
                .approve(false)
                .currentEpoch();
    }
}
