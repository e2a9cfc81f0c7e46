package io.eventd.aggregator.launch;

import static io.eventd.aggregator.launch.PipelineFixture.createEvent;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.RestorePlanner;
import io.eventd.aggregator.restore.RestoreSource;
import io.eventd.core.result.MetricRecord;
import io.eventd.engine.InputMode;
import io.eventd.kafka.TopicAdmin;
import io.eventd.testing.Waits;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A start with {@code --reprocess} recovers a pipeline whose state or input was deleted. */
@Tag("slow")
class ReprocessTest {
    private static final RestoreOptions REPROCESS = new RestoreOptions(false, true, null, null);

    private final PipelineFixture fixture = new PipelineFixture(1, "out-of-order: 1s, lateness: 1s");

    @BeforeEach
    void aggregateThreeWindows() {
        fixture.send(0, createEvent(10), createEvent(20), createEvent(70), createEvent(80), createEvent(130));
        fixture.start();
        fixture.awaitCounts(Map.of(0L, 2L, 1L, 2L, 2L, 1L));
        fixture.stop();
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    @Test
    void reprocessesOnceWhenRestartedWithSameFlag() throws Exception {
        FileUtils.deleteDirectory(fixture.dataDirectory.toFile());
        startReprocessing();
        Waits.waitUntil(() -> readResultsOfGeneration(2).size() == 3);
        fixture.stop();

        startReprocessing();
        fixture.send(0, createEvent(131));
        fixture.awaitCounts(Map.of(0L, 2L, 1L, 2L, 2L, 2L));
        assertThat(readResultsOfGeneration(3)).isEmpty();
    }

    @Test
    void keepsResultsOfWindowsWhoseInputWasDeleted() throws Exception {
        deleteRecordsBefore(3);
        // The bound on deleted event times is the greatest retained event time, plus out-of-order and lateness.
        assertThat(previewCutoverTime()).isEqualTo(PipelineFixture.BASE_TIME + 132_000);
        fixture.send(0, createEvent(190));
        deleteRecordsBefore(6);
        assertThat(previewCutoverTime())
                .as("after unread input was deleted")
                .isGreaterThan(PipelineFixture.BASE_TIME + 1_000_000);

        fixture.send(0, createEvent(200));
        startReprocessing();
        fixture.awaitProgress(progress -> progress.counters().recordsRead() == 1);
        fixture.send(0, createEvent(210), createEvent(250), createEvent(260));
        fixture.awaitCounts(Map.of(0L, 2L, 1L, 2L, 2L, 1L, 4L, 2L));
        assertThat(previewCutoverTime()).as("for a later reprocessing").isEqualTo(PipelineFixture.BASE_TIME + 202_000);
    }

    @Test
    void recoversFromRecreatedInputTopic() throws Exception {
        fixture.admin.deleteTopics(List.of(fixture.topic)).all().get();
        Waits.waitUntil(() ->
                TopicAdmin.describeTopics(fixture.admin, List.of(fixture.topic)).isEmpty());
        TopicAdmin.createInputTopics(fixture.pipeline, 1);
        fixture.send(
                0,
                createEvent(131),
                createEvent(132),
                createEvent(133),
                createEvent(134),
                createEvent(135),
                createEvent(136));
        startReprocessing();
        fixture.awaitProgress(progress -> progress.counters().recordsRead() == 6);
        fixture.send(0, createEvent(190));

        fixture.awaitCounts(Map.of(0L, 2L, 1L, 2L, 2L, 1L, 3L, 1L));
        assertThat(readResultsOfGeneration(2)).hasSize(1);
    }

    private void startReprocessing() {
        fixture.aggregator = LocalAggregator.open(fixture.pipeline, fixture.dataDirectory, InputMode.STREAM);
        fixture.aggregator.submit(fixture.pipeline, REPROCESS);
    }

    private long previewCutoverTime() {
        return new RestorePlanner(fixture.pipeline, REPROCESS, new RestoreSource.None())
                .preview()
                .upgradePlan()
                .definitions()
                .currentEpoch()
                .metricVersions()
                .get(0)
                .cutoverTime();
    }

    private void deleteRecordsBefore(long offset) throws Exception {
        fixture.admin
                .deleteRecords(Map.of(new TopicPartition(fixture.topic, 0), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get();
    }

    private List<MetricRecord> readResultsOfGeneration(int generation) {
        return fixture.readResults().stream()
                .filter(result -> result.generation() == generation && result.payload() != null)
                .toList();
    }
}
