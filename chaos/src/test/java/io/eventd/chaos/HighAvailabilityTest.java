package io.eventd.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.chaos.cluster.ChaosCluster;
import io.eventd.chaos.cluster.ServiceProcess;
import io.eventd.chaos.fault.DelayedFault;
import io.eventd.chaos.fault.FaultContext;
import io.eventd.chaos.report.ChaosResult;
import io.eventd.chaos.storage.S3Server;
import io.eventd.chaos.storage.ZooKeeperServer;
import io.eventd.embedded.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two JobManagers with ZooKeeper and S3. The processes share no directory. */
@Tag("slow")
class HighAvailabilityTest {
    private static final long WARM_UP_EVENT_COUNT = 3000;

    @Test
    void standbyTakesOverFromKilledOrFrozenLeader() throws IOException {
        ChaosScenario scenario = new ChaosScenario("high-availability");
        Path directory = scenario.getDirectory();
        try (ZooKeeperServer zooKeeper = new ZooKeeperServer(directory.resolve("zookeeper"));
                S3Server s3 = new S3Server(directory.resolve("s3"))) {
            Map<String, String> options = new HashMap<>(s3.getFlinkOptions());
            options.putAll(zooKeeper.getFlinkOptions());

            ChaosResult result = scenario.enableHighAvailability(options)
                    .addFault("kill-leader", new DelayedFault(HighAvailabilityTest::killLeader, WARM_UP_EVENT_COUNT))
                    .addFaults("upgrade")
                    .addFault("kill-leader", HighAvailabilityTest::killLeader)
                    .addFault("freeze-leader", HighAvailabilityTest::freezeLeader)
                    .addFaults("kill-upgrade")
                    .run();

            RecoveryTest.assertExactlyOnce(result);
            assertThat(result.injectedFaults()).hasSize(5);
        }
        try (Stream<Path> files = Files.walk(directory)) {
            assertThat(files.filter(file -> file.endsWith("server.log") && !file.startsWith(directory.resolve("s3"))))
                    .allSatisfy(
                            log -> assertThat(log).content().doesNotContain(S3Server.ACCESS_KEY, S3Server.SECRET_KEY));
        }
    }

    /** The killed process is restarted only after the recovery, so that it cannot have contributed to that. */
    private static String killLeader(FaultContext context) {
        ChaosCluster cluster = context.getCluster();
        context.awaitRunningJob();
        ServiceProcess leader = cluster.getJobManager();
        String jobId = cluster.getFlink().findActiveJobId();
        long completedId = cluster.getFlink().getCheckpointStats().completedId();
        context.markInjected();
        leader.kill();

        String evidence = awaitTakeover(context, leader, jobId, completedId);
        leader.start();
        context.waitUntil(leader + " to stand by", () -> leader.readOutput().contains("stands by"));
        return "SIGKILL ended " + leader + ". " + evidence;
    }

    /** The old leader resumes while its successor runs the job. */
    private static String freezeLeader(FaultContext context) {
        ChaosCluster cluster = context.getCluster();
        context.awaitRunningJob();
        ServiceProcess leader = cluster.getJobManager();
        String jobId = cluster.getFlink().findActiveJobId();
        long completedId = cluster.getFlink().getCheckpointStats().completedId();
        ChildProcess process = leader.getProcess();
        process.suspend();
        context.markInjected();

        String evidence = awaitTakeover(context, leader, jobId, completedId);
        process.resume();
        context.waitUntil(leader + " to step down", () -> leader.readOutput().contains("no longer the leader"));
        context.awaitRecovery();
        return "SIGSTOP suspended " + leader + ". " + evidence;
    }

    private static String awaitTakeover(
            FaultContext context, ServiceProcess oldLeader, String jobId, long completedId) {
        ChaosCluster cluster = context.getCluster();
        context.waitUntil("another leader", () -> !cluster.getJobManager().equals(oldLeader));
        context.awaitRunningJob();
        context.awaitRecovery();
        long restoredId = cluster.getFlink().getCheckpointStats().restoredId();
        assertThat(cluster.getFlink().findActiveJobId()).isEqualTo(jobId);
        assertThat(restoredId).isGreaterThanOrEqualTo(completedId);
        return cluster.getJobManager() + " recovered the job from checkpoint " + restoredId + ".";
    }
}
