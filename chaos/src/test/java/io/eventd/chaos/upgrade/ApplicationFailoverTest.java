package io.eventd.chaos.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.eventd.aggregator.deploy.LockedDeployment;
import io.eventd.aggregator.launch.LocalAggregator;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.chaos.storage.S3Server;
import io.eventd.chaos.storage.ZooKeeperServer;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.Ports;
import io.eventd.engine.InputMode;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.redis.RedisProjector;
import io.eventd.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An application cluster of stock Flink with ZooKeeper and S3, where each new leader runs {@code main} again. */
@Tag("slow")
class ApplicationFailoverTest {
    private final Path directory = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "application");
    private final EditablePipelineFile pipelineFile = EditablePipelineFile.of("application");
    private final Pipeline pipeline = pipelineFile.toPipeline();

    ApplicationFailoverTest() throws IOException {}

    @Test
    void recoversRollbackWithoutKafkaOrItsSavepoint() throws IOException {
        assumeTrue(Files.exists(ExternalFlinkCluster.JOB_JAR), "The jar is built in Maven's package phase.");
        TopicAdmin.createInputTopics(pipeline, EventProducer.PARTITION_COUNT);
        try (ZooKeeperServer zooKeeper = new ZooKeeperServer(directory.resolve("zookeeper"));
                S3Server s3 = new S3Server(directory.resolve("s3"));
                ExternalFlinkCluster flink = new ExternalFlinkCluster(directory, 1, createOptions(zooKeeper, s3));
                EventProducer producer = new EventProducer(pipeline, 0).startSending();
                var _ = RedisProjector.start(pipeline)) {
            StoragePath savepoint = takeSavepoint();
            ChildProcess leader =
                    startJobManager(flink, savepoint, pipeline.kafka().bootstrap());
            PipelineAssertions.assertAuditPasses(pipeline, producer.getSentCount() + 100);
            DefinitionHistory definitions = readDefinitions();
            assertThat(definitions.currentEpoch().isRollback()).isTrue();

            savepoint.delete();
            // Only main reads this address. The recovered job has the original one.
            startJobManager(flink, savepoint, Ports.LOOPBACK + ":" + Ports.allocateFreePort());
            leader.kill();

            PipelineAssertions.assertAuditPasses(pipeline, producer.getSentCount() + 200);
            assertThat(readDefinitions()).isEqualTo(definitions);
        }
    }

    private static Map<String, String> createOptions(ZooKeeperServer zooKeeper, S3Server s3) {
        Map<String, String> options = new HashMap<>(s3.getFlinkOptions());
        options.putAll(zooKeeper.getFlinkOptions());
        options.put("high-availability.cluster-id", "application");
        options.put("high-availability.storageDir", S3Server.BUCKET_URI + "/recovery");
        options.put("high-availability.zookeeper.client.session-timeout", "10s");
        options.put("heartbeat.interval", "1s");
        return options;
    }

    private StoragePath takeSavepoint() {
        Path dataDirectory = directory.resolve("local");
        try (var _ = LocalAggregator.start(pipeline, dataDirectory, InputMode.STREAM);
                LockedDeployment locked = LockedDeployment.findOnManagedCluster(
                                pipeline.name(), new StateDirectory(dataDirectory))
                        .orElseThrow()) {
            PipelineAssertions.awaitCommittedRecords(pipeline, 100);
            StoragePath savepoint = locked.deployment().takeSavepoint(Waits.DEFAULT_TIMEOUT);
            locked.deployment()
                    .cluster()
                    .findLatestJob(pipeline.name())
                    .ifPresent(job ->
                            locked.deployment().cluster().triggerCheckpoint(job.getJobId(), Waits.DEFAULT_TIMEOUT));
            PipelineAssertions.awaitBackfills(
                    pipeline, locked.deployment().stateDirectory().getLatestSnapshotNumber());
            return savepoint;
        }
    }

    private ChildProcess startJobManager(ExternalFlinkCluster flink, StoragePath savepoint, String bootstrap)
            throws IOException {
        Path file = Files.writeString(
                Files.createTempFile(directory, "pipeline", ".yaml"),
                pipelineFile.withLine("kafka: {bootstrap: '" + bootstrap + "'}").yaml());
        return flink.startApplicationJobManager("--fromSavepoint", savepoint.location(), file.toString(), "--rollback");
    }

    private DefinitionHistory readDefinitions() {
        return JournalReader.read(KafkaClientFactory.of(pipeline), pipeline).getDefinitions();
    }
}
