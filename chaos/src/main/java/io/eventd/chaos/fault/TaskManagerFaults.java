package io.eventd.chaos.fault;

import io.eventd.chaos.cluster.FlinkRestClient;
import io.eventd.chaos.cluster.KafkaRequestInterceptor;
import io.eventd.chaos.cluster.ServiceProcess;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;

/** Kills or freezes a TaskManager that runs the job, in each phase of a checkpoint. */
public final class TaskManagerFaults {
    private TaskManagerFaults() {}

    static String killMidWindow(FaultContext context) {
        ServiceProcess target = context.pickRandom(context.awaitRunningJob());
        FlinkRestClient flink = context.getCluster().getFlink();
        context.sleepRandomly(0, 1000);
        long lastCheckpointId = context.waitFor(
                        "an interval between checkpoints",
                        () -> Optional.of(flink.getCheckpointStats())
                                .filter(stats -> stats.pending().isEmpty())
                                .filter(stats -> stats.completedId()
                                        == context.getInvariantChecker()
                                                .getCommittedOutput()
                                                .getCheckpointId()))
                .completedId();
        long uncheckpointedCount = context.getLoad().getSentCount()
                - context.getInvariantChecker().getCommittedOutput().countRecordsRead();
        return "Checkpoint " + lastCheckpointId + " was committed, none was in progress, and " + uncheckpointedCount
                + " events had arrived since. "
                + kill(context, target, () -> {}, restoredId -> restoredId >= lastCheckpointId);
    }

    static String killMidCheckpoint(FaultContext context) {
        ServiceProcess target = context.pickRandom(context.awaitRunningJob());
        try (KafkaRequestInterceptor interceptor =
                context.getCluster().getKafka().getProxy().installInterceptor(KafkaRequestInterceptor.ofWrites())) {
            FlinkRestClient.PendingCheckpoint stalledCheckpoint = StalledCheckpoints.awaitStalled(interceptor, context);
            return StalledCheckpoints.describeEvidence(stalledCheckpoint) + " "
                    + kill(
                            context,
                            target,
                            interceptor::dropBlocked,
                            restoredId -> restoredId < stalledCheckpoint.id());
        }
    }

    /** Blocks either all commits or those of one subtask. The latter leaves the checkpoint partly committed. */
    static String killBeforeCommit(FaultContext context) {
        List<ServiceProcess> sinkTaskManagers = context.awaitRunningJob();
        int subtask = context.getRandom().nextInt(sinkTaskManagers.size());
        boolean blockAll = context.getRandom().nextBoolean();
        BlockedCommit blockedCommit =
                BlockedCommit.blockNext(context, blockAll ? _ -> true : BlockedCommit.matchSubtask(subtask));
        return (blockAll ? "" : "Only the commit of subtask " + subtask + " was blocked. ")
                + kill(context, sinkTaskManagers.get(subtask), blockedCommit);
    }

    /** Kills {@code target} and discards its blocked commit. */
    public static String kill(FaultContext context, ServiceProcess target, BlockedCommit blockedCommit) {
        return blockedCommit.describeEvidence() + " "
                + kill(
                        context,
                        target,
                        blockedCommit.interceptor()::dropBlocked,
                        restoredId -> restoredId >= blockedCommit.checkpointId());
    }

    /** Creates a zombie: it resumes after the standby has taken over, and its stale commit then reaches the broker. */
    static String freeze(FaultContext context) {
        ServiceProcess target = context.awaitRunningJob().get(0);
        BlockedCommit blockedCommit = BlockedCommit.blockNext(context, BlockedCommit.matchSubtask(0));
        int restoreCount = fetchRestoreCount(context);
        target.getProcess().suspend();
        context.markInjected();
        blockedCommit.interceptor().stopIntercepting();
        try {
            String takeover = awaitTakeover(
                    context, target, restoreCount, restoredId -> restoredId >= blockedCommit.checkpointId());
            return blockedCommit.describeEvidence() + " " + target + " was suspended for "
                    + context.formatTimeSinceInjection()
                    + ", and its commit was delivered when it resumed. " + takeover;
        } finally {
            blockedCommit.interceptor().deliverBlocked();
            target.getProcess().resume();
        }
    }

    /** Restarts {@code target} only after the recovery, so that the standby has to take over. */
    static String kill(
            FaultContext context, ServiceProcess target, Runnable afterKill, LongPredicate isExpectedCheckpoint) {
        int restoreCount = fetchRestoreCount(context);
        context.markInjected();
        target.kill();
        afterKill.run();
        String evidence = FaultContext.verifyKilled(target, target.getProcess()) + " "
                + awaitTakeover(context, target, restoreCount, isExpectedCheckpoint);
        target.start();
        return evidence;
    }

    private static int fetchRestoreCount(FaultContext context) {
        return context.getCluster().getFlink().getCheckpointStats().restoreCount();
    }

    /** Checks the first restore after the fault, because an overloaded job can fail over again before it has caught up. */
    private static String awaitTakeover(
            FaultContext context, ServiceProcess target, int restoreCountBefore, LongPredicate isExpectedCheckpoint) {
        FlinkRestClient flink = context.getCluster().getFlink();
        long restoredId = context.waitForFlink(
                        "Flink to restore a checkpoint",
                        () -> Optional.of(flink.getCheckpointStats())
                                .filter(stats -> stats.restoreCount() > restoreCountBefore))
                .restoredId();
        FaultContext.checkEffect(
                isExpectedCheckpoint.test(restoredId),
                "Flink restored checkpoint " + restoredId + ", which is not the one that the fault targeted");
        context.awaitRecovery();
        List<String> sinkTaskManagers = context.waitForFlink(
                "the job to run",
                () -> Optional.of(flink.listSinkTaskManagerIds()).filter(ids -> !ids.isEmpty()));
        FaultContext.checkEffect(!sinkTaskManagers.contains(target.getInstanceId()), "the job still runs on " + target);
        return "The standby restored checkpoint " + restoredId + ".";
    }
}
