package io.eventd.chaos.fault;

import io.eventd.chaos.cluster.ChaosCluster;
import io.eventd.chaos.cluster.FlinkRestClient;
import io.eventd.chaos.cluster.KafkaRequestInterceptor;
import io.eventd.chaos.cluster.ServiceProcess;
import io.eventd.core.FatalException;
import java.util.List;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;

/**
 * Makes the broker time out a transaction. If its checkpoint is complete, Flink's KafkaSink alone loses its records.
 */
final class TransactionFaults {
    private TransactionFaults() {}

    /** The job keeps running, and its commit arrives after the transaction timeout. */
    static String delayCommit(FaultContext context) {
        context.awaitRunningJob();
        OutputRecorder recorder = new OutputRecorder(context.getCluster().getPipeline());
        BlockedCommit blockedCommit = BlockedCommit.blockNext(context, _ -> true);
        context.markInjected();
        return blockedCommit.describeEvidence() + " "
                + verifyReplayAfterTimeout(
                        context, blockedCommit, recorder, blockedCommit.interceptor()::deliverBlocked);
    }

    /** The broker times out a transaction that the sink is still writing, and then rejects the sink's retry. */
    static String delayWrite(FaultContext context) {
        context.awaitRunningJob();
        ChaosCluster cluster = context.getCluster();
        try (KafkaRequestInterceptor interceptor =
                cluster.getKafka().getProxy().installInterceptor(KafkaRequestInterceptor.ofWrites())) {
            FlinkRestClient.PendingCheckpoint stalledCheckpoint = StalledCheckpoints.awaitStalled(interceptor, context);
            context.markInjected();
            List<String> openIds = listOpenTransactionalIds(cluster);
            FaultContext.checkEffect(!openIds.isEmpty(), "no transaction was open");
            context.waitUntil(
                    "the broker to time the transactions out",
                    () -> listOpenTransactionalIds(cluster).isEmpty());
            interceptor.dropBlocked();
            return StalledCheckpoints.describeEvidence(stalledCheckpoint) + " The broker aborted "
                    + String.join(" and ", openIds) + " after " + context.formatTimeSinceInjection() + ".";
        }
    }

    private static List<String> listOpenTransactionalIds(ChaosCluster cluster) {
        return cluster.getKafka().listTransactions(cluster.getPipeline().name()).stream()
                .filter(listing -> listing.state() == TransactionState.ONGOING)
                .map(TransactionListing::transactionalId)
                .toList();
    }

    /** Kills the broker and both TaskManagers, so that only the timeout can end the transaction. */
    static String causeOutage(FaultContext context) {
        context.awaitRunningJob();
        ChaosCluster cluster = context.getCluster();
        OutputRecorder recorder = new OutputRecorder(cluster.getPipeline());
        BlockedCommit blockedCommit = BlockedCommit.blockNext(context, _ -> true);
        context.markInjected();
        cluster.getTaskManagers().forEach(ServiceProcess::kill);
        blockedCommit.interceptor().dropBlocked();
        cluster.getKafka().getBroker().restart();
        return blockedCommit.describeEvidence() + " Both TaskManagers and the broker were killed. "
                + verifyReplayAfterTimeout(
                        context,
                        blockedCommit,
                        recorder,
                        () -> cluster.getTaskManagers().forEach(ServiceProcess::start));
    }

    private static String verifyReplayAfterTimeout(
            FaultContext context, BlockedCommit blockedCommit, OutputRecorder recorder, Runnable recover) {
        context.waitUntil(
                "the broker to time the transaction out",
                () -> blockedCommit.getTransactionState(context) == TransactionState.COMPLETE_ABORT);
        String abortDelay = context.formatTimeSinceInjection();
        recover.run();
        context.awaitRecovery();
        OutputRecorder.ReplayCounts counts = recorder.countReplayed(blockedCommit.checkpointId());
        FaultContext.checkEffect(counts.aborted() > 0, "no record was in the aborted transaction");
        String loss = "The broker aborted it after " + abortDelay + " (the timeout is "
                + context.getCluster().getTransactionTimeout().toSeconds() + " s), which lost " + counts.aborted()
                + " records of the checkpoint.";
        if (counts.missing() + counts.duplicated() > 0) {
            throw new FatalException(loss + " Of those, " + counts.missing() + " are still missing and "
                    + counts.duplicated() + " were committed more than once.");
        }
        return loss + " Each was then committed exactly once.";
    }
}
