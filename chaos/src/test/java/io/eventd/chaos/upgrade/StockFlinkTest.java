package io.eventd.chaos.upgrade;

import static io.eventd.chaos.upgrade.ExternalFlinkCluster.JOB_JAR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.eventd.aggregator.deploy.JobArtifact;
import io.eventd.aggregator.deploy.LockedDeployment;
import io.eventd.aggregator.deploy.UpgradeExecutor;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.core.config.Pipeline;
import io.eventd.embedded.ChildProcess;
import io.eventd.kafka.TopicAdmin;
import io.eventd.redis.RedisProjector;
import io.eventd.testing.Waits;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Runs the shaded jar on a Flink cluster that has no eventd classes. */
@Tag("slow")
class StockFlinkTest {
    private static final String SECRET = "not-for-the-ui";

    private final Path directory = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "stock");
    private EditablePipelineFile pipelineFile = EditablePipelineFile.of("stock");

    StockFlinkTest() throws IOException {}

    @Test
    void runsUpgradesAndResumesFromSavepoint() throws IOException {
        assumeTrue(Files.exists(JOB_JAR), "The jar is built in Maven's package phase.");
        TopicAdmin.createInputTopics(pipelineFile.toPipeline(), EventProducer.PARTITION_COUNT);
        try (ExternalFlinkCluster flink = new ExternalFlinkCluster(directory, 2, Map.of()).startSessionJobManager();
                EventProducer producer = new EventProducer(pipelineFile.toPipeline(), 0).startSending();
                var _ = RedisProjector.start(pipelineFile.toPipeline())) {
            assertSucceeds(flink.runCli("run", "-d", JOB_JAR.toString(), writePipelineFile()));
            PipelineAssertions.assertAuditPasses(pipelineFile.toPipeline(), 200);
            String jobId = JsonMapper.shared()
                    .readTree(getResponseBody(flink, "/jobs"))
                    .at("/jobs/0/id")
                    .asString();
            for (String path : new String[] {"", "/config", "/plan", "/jobmanager/config"}) {
                assertThat(getResponseBody(flink, "/jobs/" + jobId + path)).doesNotContain(SECRET);
            }

            EditablePipelineFile exceedsSlots = pipelineFile.withReplacement("default: 1", "default: 3");
            assertThatThrownBy(() -> upgrade(flink, exceedsSlots.toPipeline(), Duration.ofSeconds(8)))
                    .hasMessageContainingAll("needs as many slots, and the cluster has 2", "old job was resumed");
            PipelineAssertions.assertAuditPasses(pipelineFile.toPipeline(), producer.getSentCount());

            pipelineFile =
                    pipelineFile.withReplacement("default: 1", "default: 2").withReplacement("size: 2m", "size: 3m");
            upgrade(flink, pipelineFile.toPipeline(), Waits.DEFAULT_TIMEOUT);
            PipelineAssertions.assertAuditPasses(pipelineFile.toPipeline(), producer.getSentCount() + 100);

            ChildProcess stateless = flink.runCli("run", "-d", JOB_JAR.toString(), writePipelineFile());
            assertThat(Files.readString(stateless.getLogFile())).contains("there is no saved state here");

            String savepoint = stopWithSavepoint(flink);
            pipelineFile = pipelineFile.withLine("  all: {values: {n: count(*)}}");
            assertThat(assertSucceeds(
                            flink.runCli("run", "-d", "-s", savepoint, JOB_JAR.toString(), writePipelineFile())))
                    .contains("all: added");
            PipelineAssertions.assertAuditPasses(pipelineFile.toPipeline(), producer.getSentCount() + 100);
        }
    }

    private String stopWithSavepoint(ExternalFlinkCluster flink) throws IOException {
        String jobId;
        try (LockedDeployment lockedDeployment = LockedDeployment.connectToExternalCluster(
                pipelineFile.toPipeline(), List.of(flink.getAddress()), null)) {
            jobId = lockedDeployment
                    .deployment()
                    .cluster()
                    .findLatestJob("stock")
                    .orElseThrow()
                    .getJobId()
                    .toString();
        }
        String output = assertSucceeds(flink.runCli("stop", "-p", "file://" + directory.resolve("stopped"), jobId));
        return output.replaceFirst("(?s).*Path: (\\S+).*", "$1");
    }

    private String writePipelineFile() throws IOException {
        String kafka = "kafka: {bootstrap: '%s', properties: {ssl.key.password: %s}}"
                .formatted(pipelineFile.toPipeline().kafka().bootstrap(), SECRET);
        return Files.writeString(
                        directory.resolve("shop.yaml"),
                        pipelineFile.withLine(kafka).yaml())
                .toString();
    }

    private static String assertSucceeds(ChildProcess command) throws IOException {
        String output = Files.readString(command.getLogFile());
        assertThat(command.onExit().join()).as(output).isZero();
        return output;
    }

    private static void upgrade(ExternalFlinkCluster flink, Pipeline next, Duration timeout) {
        try (LockedDeployment lockedDeployment =
                LockedDeployment.connectToExternalCluster(next, List.of(flink.getAddress()), null)) {
            new UpgradeExecutor(
                            next, RestoreOptions.NONE, JobArtifact.ofCurrentBuild(JOB_JAR), timeout, _ -> {}, _ -> {})
                    .execute(lockedDeployment.deployment());
        }
    }

    private static String getResponseBody(ExternalFlinkCluster flink, String path) throws IOException {
        try (var body = URI.create(flink.getAddress() + path).toURL().openStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }
}
