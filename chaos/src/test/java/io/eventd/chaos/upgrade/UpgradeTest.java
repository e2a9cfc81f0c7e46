package io.eventd.chaos.upgrade;

import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.aggregator.deploy.JobArtifact;
import io.eventd.aggregator.deploy.LockedDeployment;
import io.eventd.aggregator.deploy.UpgradeExecutor;
import io.eventd.aggregator.launch.LocalAggregator;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.result.MetricRecord;
import io.eventd.engine.InputMode;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.redis.RedisProjector;
import io.eventd.testing.SharedServices;
import io.eventd.testing.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * Upgrades one pipeline repeatedly under steady load. Each test builds on the previous one, and is followed by an
 * audit.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class UpgradeTest {
    final EditablePipelineFile initialFile = EditablePipelineFile.of(getClass().getSimpleName());
    final StateDirectory stateDirectory = new StateDirectory(SharedServices.getDataDirectory(initialFile.toPipeline()));
    final List<String> planLines = new ArrayList<>();
    EditablePipelineFile currentFile = initialFile;
    JobArtifact artifact = JobArtifact.ofCurrentBuild(null);
    LocalAggregator aggregator;
    private RedisProjector projector;
    EventProducer producer;

    @BeforeAll
    void startPipeline() {
        TopicAdmin.createInputTopics(initialFile.toPipeline(), EventProducer.PARTITION_COUNT);
        producer = new EventProducer(initialFile.toPipeline(), 0).startSending();
        startAggregator(initialFile);
        projector = RedisProjector.start(initialFile.toPipeline());
        PipelineAssertions.awaitCommittedRecords(initialFile.toPipeline(), 100);
    }

    @AfterEach
    void auditPipeline() {
        PipelineAssertions.assertAuditPasses(currentFile.toPipeline(), producer.getSentCount() + 50);
        assertThat(aggregator.termination()).isNotDone();
    }

    @AfterAll
    void stopPipeline() {
        producer.close();
        aggregator.close();
        projector.close();
    }

    @Test
    @Order(1)
    void addsMetricAndScalesUp() {
        upgrade(
                currentFile
                        .withLine("  visits: {by: [user], window: {gap: 20s}, values: {n: count(*)}}")
                        .withReplacement("default: 1", "default: 3"),
                RestoreOptions.NONE);

        assertThat(planLines)
                .anyMatch(line -> line.startsWith("visits: added"))
                .contains("parallelism: 1 to 3; all state is kept");
        assertThat(countSinkSubtasks()).isEqualTo(3);
        waitUntil(() -> !PipelineAssertions.readRedisResults(currentFile.toPipeline(), "visits")
                .isEmpty());
    }

    @Test
    @Order(2)
    void changesMetricAndScalesDown() {
        // These span more than the metric's ttl, so its earliest windows precede the backfill and keep their
        // generation.
        producer.send(1000);
        PipelineAssertions.awaitCommittedRecords(currentFile.toPipeline(), producer.getSentCount());

        upgrade(
                currentFile.withReplacement("size: 2m", "size: 3m").withReplacement("default: 3", "default: 2"),
                RestoreOptions.NONE);

        assertThat(countSinkSubtasks()).isEqualTo(2);
        waitUntilAsserted(() -> assertThat(PipelineAssertions.readRedisResults(currentFile.toPipeline(), "buyers"))
                .map(MetricRecord::generation)
                .contains(1, 2));
    }

    void startAggregator(EditablePipelineFile file) {
        aggregator = LocalAggregator.start(
                file.toPipeline(), stateDirectory.root().toLocalPath().orElseThrow(), InputMode.STREAM);
    }

    LockedDeployment lockDeployment() {
        return LockedDeployment.findOnManagedCluster(initialFile.toPipeline().name(), stateDirectory)
                .orElseThrow();
    }

    void upgrade(EditablePipelineFile next, RestoreOptions options) {
        runUpgrade(next.toPipeline(), options, artifact, _ -> {});
        currentFile = next;
    }

    void runUpgrade(
            Pipeline next, RestoreOptions options, JobArtifact nextArtifact, Consumer<String> progressListener) {
        planLines.clear();
        try (LockedDeployment lockedDeployment = lockDeployment()) {
            new UpgradeExecutor(next, options, nextArtifact, Waits.DEFAULT_TIMEOUT, planLines::add, progressListener)
                    .execute(lockedDeployment.deployment());
        }
    }

    /** Derives the parallelism from the range of key groups that the first sink subtask commits. */
    int countSinkSubtasks() {
        Pipeline pipeline = currentFile.toPipeline();
        return CommitMarker.KEY_GROUP_COUNT
                / (JournalReader.read(KafkaClientFactory.of(pipeline), pipeline)
                                .getCommitMarker(0)
                                .lastKeyGroup()
                        + 1);
    }
}
