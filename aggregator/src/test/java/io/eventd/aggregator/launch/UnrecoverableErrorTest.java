package io.eventd.aggregator.launch;

import static io.eventd.aggregator.launch.PipelineFixture.createEvent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.EventdException;
import io.eventd.engine.InputMode;
import io.eventd.kafka.TopicAdmin;
import io.eventd.testing.Waits;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Conditions under which results would be wrong fail the job without restart, and publish nothing. */
class UnrecoverableErrorTest {
    private final PipelineFixture fixture = new PipelineFixture(1, "out-of-order: 1s");

    @BeforeEach
    void aggregateOneWindow() {
        fixture.send(0, createEvent(10), createEvent(100));
        fixture.start();
        fixture.awaitProgress(progress -> progress.counters().recordsRead() == 2);
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    @Test
    void failsIfUnreadInputWasDeleted() throws Exception {
        fixture.stop();
        fixture.send(0, createEvent(101), createEvent(102));
        fixture.admin
                .deleteRecords(Map.of(new TopicPartition(fixture.topic, 0), RecordsToDelete.beforeOffset(3)))
                .all()
                .get();
        assertFailsAfterStart("no longer has the input at {" + fixture.topic + "-0=2}");
    }

    @Test
    @Tag("slow")
    void failsIfInputTopicWasRecreated() throws Exception {
        fixture.stop();
        deleteTopic(fixture.topic);
        TopicAdmin.createInputTopics(fixture.pipeline, 1);
        fixture.send(0, createEvent(101), createEvent(102), createEvent(103));
        assertFailsAfterStart("deleted and created again");
        assertThat(fixture.awaitRecordsRead(2).counters().recordsRead()).isEqualTo(2);
    }

    @Test
    @Tag("slow")
    void failsIfJournalWasDeleted() throws Exception {
        long committed = fixture.awaitRecordsRead(2).checkpointId();
        fixture.awaitProgress(progress -> progress.checkpointId() > committed + 2);
        fixture.stop();
        deleteTopic(fixture.pipeline.journalTopic());
        assertFailsAfterStart("The journal has no record");
    }

    @Test
    void rejectsSecondPipelineWithSameNameOrDirectory() {
        assertThatThrownBy(() -> LocalAggregator.start(
                        fixture.pipeline, PipelineFixture.createTempDirectory(), InputMode.STREAM))
                .hasMessageContainingAll("a second pipeline", "no saved state");
        assertThatThrownBy(() -> LocalAggregator.start(fixture.pipeline, fixture.dataDirectory, InputMode.STREAM))
                .hasMessageContaining("Another eventd is using");

        fixture.send(0, createEvent(101));
        fixture.awaitCounts(Map.of(0L, 1L, 1L, 2L));
    }

    @Test
    @Tag("slow")
    void failsIfStateIsOlderThanCommittedOutput() throws Exception {
        fixture.stop();
        Path backup = PipelineFixture.createTempDirectory().resolve("backup");
        copyDirectory(fixture.dataDirectory, backup);
        fixture.send(0, createEvent(101));
        fixture.start();
        fixture.awaitRecordsRead(3);
        fixture.stop();

        FileUtils.deleteDirectory(fixture.dataDirectory.toFile());
        copyDirectory(backup, fixture.dataDirectory);
        assertFailsAfterStart("did not write them");
    }

    @Test
    @Tag("slow")
    void rejectsIncompatibleSourceChange() {
        fixture.stop();
        fixture.configure("out-of-order: 1s, zone: Asia/Shanghai", 2);
        assertThatThrownBy(fixture::start).isInstanceOf(EventdException.class).hasMessageContaining("--reprocess");
    }

    private void assertFailsAfterStart(String expectedMessage) {
        fixture.start();
        assertThat(fixture.awaitFailure()).isInstanceOf(EventdException.class).hasMessageContaining(expectedMessage);
    }

    private void deleteTopic(String topic) throws Exception {
        fixture.admin.deleteTopics(List.of(topic)).all().get();
        Waits.waitUntil(
                () -> TopicAdmin.describeTopics(fixture.admin, List.of(topic)).isEmpty());
    }

    private static void copyDirectory(Path from, Path to) throws Exception {
        FileUtils.copy(
                new org.apache.flink.core.fs.Path(from.toUri()), new org.apache.flink.core.fs.Path(to.toUri()), false);
    }
}
