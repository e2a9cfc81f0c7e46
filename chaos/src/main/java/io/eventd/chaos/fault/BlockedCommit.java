package io.eventd.chaos.fault;

import io.eventd.chaos.cluster.KafkaRequestInterceptor;
import io.eventd.chaos.cluster.ProxiedBroker;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.message.EndTxnRequestData;

/** A transaction between pre-commit and commit: its checkpoint is complete, and the proxy blocks its commit request. */
public record BlockedCommit(KafkaRequestInterceptor interceptor, String transactionalId, long checkpointId) {
    /**
     * Waits for a commit that matches {@code filter}. Matching commits are blocked until the interceptor is released.
     */
    public static BlockedCommit blockNext(FaultContext context, Predicate<EndTxnRequestData> filter) {
        ProxiedBroker kafka = context.getCluster().getKafka();
        KafkaRequestInterceptor interceptor =
                kafka.getProxy().installInterceptor(KafkaRequestInterceptor.ofCommits(filter));
        String id = context.waitFor(
                "a commit", () -> interceptor.getInterceptedIds().stream().findFirst());
        // The subtask is blocked in its commit, so no later checkpoint can complete.
        long checkpointId = context.waitFor(
                "Flink to report the checkpoint",
                () -> Optional.of(context.getCluster()
                                .getFlink()
                                .getCheckpointStats()
                                .completedId())
                        .filter(completed -> completed
                                > context.getInvariantChecker()
                                        .getCommittedOutput()
                                        .getCheckpointId()));
        BlockedCommit blockedCommit = new BlockedCommit(interceptor, id, checkpointId);
        FaultContext.checkEffect(
                blockedCommit.getTransactionState(context) == TransactionState.ONGOING,
                "the blocked transaction was not open");
        return blockedCommit;
    }

    public static Predicate<EndTxnRequestData> matchSubtask(int subtask) {
        return commit -> commit.transactionalId().contains(":sink-" + subtask + "-");
    }

    TransactionState getTransactionState(FaultContext context) {
        return context.getCluster()
                .getKafka()
                .describeTransaction(transactionalId)
                .state();
    }

    String describeEvidence() {
        return "Flink had completed checkpoint " + checkpointId + ", and the broker had its transaction "
                + transactionalId + " as Ongoing.";
    }
}
