package io.eventd.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.chaos.cluster.ChaosCluster;
import io.eventd.chaos.cluster.ProxiedBroker;
import io.eventd.chaos.cluster.ServiceProcess;
import io.eventd.chaos.fault.BlockedCommit;
import io.eventd.chaos.fault.FaultContext;
import io.eventd.chaos.fault.TaskManagerFaults;
import io.eventd.chaos.report.ChaosResult;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The sink reuses a few transactional ids indefinitely, so their epochs roll over, unlike ids that are new per
 * checkpoint.
 */
@Tag("slow")
class TransactionalIdsTest {
    /** The greatest epoch that the broker assigns. After it, the transactional id gets a new producer id. */
    private static final int MAX_EPOCH = Short.MAX_VALUE - 1;

    /** One being written, one being committed, and two for slow commits. */
    private static final int MAX_IDS_PER_SUBTASK = 4;

    /**
     * Starting and committing a transaction each bump the epoch, so with an even count a commit rolls over and with an
     * odd count a start does. Subtask 0 covers both cases while running, and subtask 1 rolls over later.
     */
    private static final Map<String, Integer> EPOCHS_BEFORE_ROLLOVER =
            Map.of("chaos:sink-0-0", 6, "chaos:sink-0-1", 7, "chaos:sink-1-0", 40, "chaos:sink-1-1", 40);

    private final Map<String, Long> oldProducerIds = new HashMap<>();

    @Test
    void survivesEpochRolloverWhileRunningAndAcrossRestart() throws IOException {
        ChaosResult result = new ChaosScenario("rollover")
                .addFault("bump-epochs", this::bumpEpochs)
                .addFault("roll-over-running", context -> {
                    context.markInjected();
                    return awaitRollover(context, "chaos:sink-0-0") + awaitRollover(context, "chaos:sink-0-1");
                })
                .addFault("roll-over-in-a-restart", context -> {
                    ServiceProcess target = context.awaitRunningJob().get(1);
                    BlockedCommit blockedCommit = BlockedCommit.blockNext(
                            context,
                            BlockedCommit.matchSubtask(1).and(commit -> commit.producerEpoch() >= MAX_EPOCH - 1));
                    int epoch = context.getCluster()
                            .getKafka()
                            .describeTransaction(blockedCommit.transactionalId())
                            .producerEpoch();
                    return "At epoch " + epoch + ": " + TaskManagerFaults.kill(context, target, blockedCommit)
                            + awaitRollover(context, "chaos:sink-1-0") + awaitRollover(context, "chaos:sink-1-1");
                })
                .addFaults("kill-taskmanager-before-commit")
                .run();

        RecoveryTest.assertExactlyOnce(result);
        assertThat(result.injectedFaults().get(1).failoverCount()).isZero();
        assertThat(result.transactionalIdCount()).isBetween(2, 2 * MAX_IDS_PER_SUBTASK);
    }

    @Test
    void leavesNoTransactionOpenAfterScaleDown() throws IOException {
        ChaosResult result = new ChaosScenario("scale-down")
                .addFault("scale-down", context -> {
                    ChaosCluster cluster = context.getCluster();
                    BlockedCommit blockedCommit = rescale(context, 1);
                    assertThat(cluster.getFlink().listSinkTaskManagerIds()).hasSize(1);
                    assertThat(cluster.getKafka().listTransactions("chaos"))
                            .filteredOn(listing -> listing.transactionalId().startsWith("chaos:sink-1-"))
                            .isNotEmpty()
                            .map(TransactionListing::state)
                            .doesNotContain(TransactionState.ONGOING);
                    return "The subtask that was removed had " + blockedCommit.transactionalId() + " open.";
                })
                .addFaults("kill-taskmanager-before-commit")
                .run();

        RecoveryTest.assertExactlyOnce(result);
        assertThat(result.transactionalIdCount()).isBetween(2, 2 * MAX_IDS_PER_SUBTASK);
    }

    /** Kills Flink while subtask 1 is between pre-commit and commit, and restarts it with {@code parallelism}. */
    private static BlockedCommit rescale(FaultContext context, int parallelism) {
        ChaosCluster cluster = context.getCluster();
        // The default short timeout would abort the transaction even if the job did not.
        cluster.getJobManager().kill();
        cluster.setTransactionTimeout(Duration.ofMinutes(10));
        cluster.getJobManager().start();
        context.awaitRecovery();
        BlockedCommit blockedCommit = BlockedCommit.blockNext(context, BlockedCommit.matchSubtask(1));
        context.markInjected();
        listFlinkProcesses(cluster).forEach(ServiceProcess::kill);
        blockedCommit.interceptor().dropBlocked();
        cluster.setFlinkOption("parallelism.default", Integer.toString(parallelism));
        listFlinkProcesses(cluster).forEach(ServiceProcess::start);
        context.awaitRecovery();
        return blockedCommit;
    }

    /** Stops the job, and bumps each id's epoch as months of checkpoints would. */
    private String bumpEpochs(FaultContext context) {
        ProxiedBroker kafka = context.getCluster().getKafka();
        context.markInjected();
        listFlinkProcesses(context.getCluster()).forEach(ServiceProcess::kill);
        String bootstrap = context.getCluster().getPipeline().kafka().bootstrap();
        EPOCHS_BEFORE_ROLLOVER.forEach(
                (id, remainingEpochs) -> ProducerEpochBumper.bumpEpoch(bootstrap, id, MAX_EPOCH - remainingEpochs));
        EPOCHS_BEFORE_ROLLOVER
                .keySet()
                .forEach(id ->
                        oldProducerIds.put(id, kafka.describeTransaction(id).producerId()));
        listFlinkProcesses(context.getCluster()).forEach(ServiceProcess::start);
        return "The ids are " + EPOCHS_BEFORE_ROLLOVER + " epochs from the limit.";
    }

    private String awaitRollover(FaultContext context, String id) {
        ProxiedBroker kafka = context.getCluster().getKafka();
        context.waitUntil(
                id + " to roll over", () -> kafka.describeTransaction(id).producerId() != oldProducerIds.get(id));
        assertThat(kafka.describeTransaction(id).producerEpoch()).isLessThan(100);
        return " " + id + " has a new producer id.";
    }

    private static List<ServiceProcess> listFlinkProcesses(ChaosCluster cluster) {
        return List.of(
                cluster.getJobManager(),
                cluster.getTaskManagers().getFirst(),
                cluster.getTaskManagers().get(1));
    }
}
