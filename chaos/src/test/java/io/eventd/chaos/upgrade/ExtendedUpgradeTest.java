package io.eventd.chaos.upgrade;

import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.aggregator.deploy.JobArtifact;
import io.eventd.aggregator.deploy.LockedDeployment;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.result.MetricRecord;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicReader;
import io.eventd.testing.Waits;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Continues the inherited upgrades with new builds, killed commands, a rollback and reprocessing. */
@Tag("slow")
class ExtendedUpgradeTest extends UpgradeTest {
    private static final RestoreOptions RESET = new RestoreOptions(true, false, null, null);
    private static final String OLD_DETAIL = "is not a JSON object";
    private static final String NEW_DETAIL = "is not a JSON record";

    /** Ends a command as SIGKILL does: it runs no further step, and its lock is released. */
    private static final class SimulatedKill extends Error {
        private static final long serialVersionUID = 1;
    }

    @Test
    @Order(3)
    void runsNewBuild() {
        String name = "io/eventd/formats/json/JsonFieldReader.class";
        String bytes = new String(artifact.files().get(name), ISO_8859_1);
        artifact = patchArtifact(name, bytes.replace(OLD_DETAIL, NEW_DETAIL).getBytes(ISO_8859_1));
        assertThat(readLastDeadLetter()).contains(OLD_DETAIL);

        upgrade(currentFile, RestoreOptions.NONE);

        assertThat(planLines).singleElement().asString().startsWith("build: ");
        waitUntil(() -> readLastDeadLetter().contains(NEW_DETAIL));
    }

    @Test
    @Order(4)
    void rollsBackBrokenBuild() {
        JobArtifact broken = patchArtifact("io/eventd/engine/state/TimerQueue.class", new byte[8]);
        Pipeline next = currentFile.withoutMetric("revenue").toPipeline();

        assertThatThrownBy(() -> runUpgrade(next, RESET, broken, _ -> {}))
                .isInstanceOf(FatalException.class)
                .hasMessageContainingAll("took no checkpoint", "TimerQueue", "The old job was resumed");

        PipelineAssertions.awaitCommittedRecords(currentFile.toPipeline(), producer.getSentCount() + 50);
        assertThat(readLastDeadLetter()).contains(NEW_DETAIL);
        assertThat(PipelineAssertions.readRedisResults(currentFile.toPipeline(), "revenue"))
                .isNotEmpty();
        artifact = JobArtifact.ofCurrentBuild(null);
    }

    @Test
    @Order(5)
    void resumesOldJobWhenUpgradeCommandIsKilled() {
        Pipeline next = currentFile.withoutMetric("revenue").toPipeline();

        assertThatThrownBy(() -> runUpgrade(next, RESET, artifact, killAtStep("Starting the new job", () -> {})))
                .isInstanceOf(SimulatedKill.class);
    }

    @Test
    @Order(6)
    void completesMetricRemovalAfterClusterAndCommandAreKilled() {
        EditablePipelineFile next = currentFile.withoutMetric("revenue");
        assertThatThrownBy(() -> upgrade(next, RestoreOptions.NONE)).hasMessageContaining("--reset");

        assertThatThrownBy(() -> runUpgrade(
                        next.toPipeline(), RESET, artifact, killAtStep("Starting the new job", aggregator::close)))
                .isInstanceOf(SimulatedKill.class);
        startAggregator(next);
        currentFile = next;

        waitUntil(() -> PipelineAssertions.readRedisResults(initialFile.toPipeline(), "revenue")
                .isEmpty());
    }

    @Test
    @Order(7)
    void keepsUpgradesWhenRestartedWithOldFile() {
        aggregator.close();
        startAggregator(initialFile);

        PipelineAssertions.awaitCommittedRecords(currentFile.toPipeline(), producer.getSentCount());
        assertThat(countSinkSubtasks()).isEqualTo(2);
    }

    @Test
    @Order(8)
    void rollsBackToSavepoint() {
        String savepoint;
        try (LockedDeployment lockedDeployment = lockDeployment()) {
            savepoint = lockedDeployment
                    .deployment()
                    .takeSavepoint(Waits.DEFAULT_TIMEOUT)
                    .location();
        }
        EditablePipelineFile before = currentFile;
        upgrade(currentFile.withLine("  extra: {window: {size: 10s}, values: {n: count(*)}}"), RestoreOptions.NONE);
        Pipeline withExtraMetric = currentFile.toPipeline();
        waitUntil(() ->
                !PipelineAssertions.readRedisResults(withExtraMetric, "extra").isEmpty());

        upgrade(before, new RestoreOptions(false, false, savepoint, null));

        waitUntil(() ->
                PipelineAssertions.readRedisResults(withExtraMetric, "extra").isEmpty());
    }

    @Test
    @Order(9)
    void changesFilterAndEnablesDedupeByReprocessing() {
        EditablePipelineFile next = currentFile
                .withReplacement("'VIEW'", "'ORDER'")
                .withReplacement("unit: ms}", "unit: ms}\n  dedupe: {fields: [id], within: 1m}");
        assertThatThrownBy(() -> upgrade(next, RestoreOptions.NONE)).hasMessageContaining("--reprocess");

        upgrade(next, new RestoreOptions(false, true, null, null));

        assertThat(planLines).anyMatch(line -> line.matches("orders: recomputed.*all of the input"));
        waitUntilAsserted(() -> assertThat(PipelineAssertions.readRedisResults(currentFile.toPipeline(), "orders"))
                .map(MetricRecord::generation)
                .containsOnly(3));
    }

    private static Consumer<String> killAtStep(String step, Runnable beforeKill) {
        return currentStep -> {
            if (currentStep.startsWith(step)) {
                beforeKill.run();
                throw new SimulatedKill();
            }
        };
    }

    private JobArtifact patchArtifact(String name, byte[] content) {
        var files = new TreeMap<>(artifact.files());
        assertThat(files.put(name, content)).isNotNull().isNotEqualTo(content);
        return new JobArtifact(files, artifact.librariesDigest(), null);
    }

    private String readLastDeadLetter() {
        Pipeline pipeline = currentFile.toPipeline();
        TreeMap<Long, String> deadLetters = new TreeMap<>();
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            reader.read(
                    reader.listPartitions(pipeline.deadLettersTopic()),
                    TopicReader.EndOffsetMode.LAST_STABLE_OFFSET,
                    record -> deadLetters.put(record.timestamp(), new String(record.value(), UTF_8)));
        }
        return deadLetters.lastEntry().getValue();
    }
}
