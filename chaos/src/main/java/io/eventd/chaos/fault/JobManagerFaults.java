package io.eventd.chaos.fault;

import io.eventd.chaos.cluster.FlinkRestClient;
import io.eventd.chaos.cluster.ServiceProcess;

/** Kills or freezes the JobManager. */
final class JobManagerFaults {
    /** Also exceeds the longer timeout of the tests' clusters. */
    private static final long PAST_HEARTBEAT_TIMEOUT_MILLIS = 17_000;

    private JobManagerFaults() {}

    static String kill(FaultContext context) {
        context.awaitRunningJob();
        ServiceProcess jobManager = context.getCluster().getJobManager();
        FlinkRestClient flink = context.getCluster().getFlink();
        context.sleepRandomly(0, 1000);
        long completedId = flink.getCheckpointStats().completedId();
        context.markInjected();
        jobManager.kill();
        String killEvidence = FaultContext.verifyKilled(jobManager, jobManager.getProcess());
        jobManager.start();
        context.awaitRecovery();
        long restoredId = flink.getCheckpointStats().restoredId();
        FaultContext.checkEffect(
                restoredId >= completedId,
                "the new JobManager restored checkpoint " + restoredId + ", not " + completedId);
        return killEvidence + " Its successor restored checkpoint " + restoredId + ".";
    }

    /** With probability 1/3, the freeze exceeds the TaskManagers' heartbeat timeout. */
    static String freeze(FaultContext context) {
        context.awaitRunningJob();
        long durationMillis = context.getRandom().nextInt(3) == 0
                ? PAST_HEARTBEAT_TIMEOUT_MILLIS
                : context.getRandom().nextLong(2000, 4000);
        return context.freezeProcess(
                context.getCluster().getJobManager().getProcess(),
                durationMillis,
                context.getCluster().getFlink()::isResponsive);
    }
}
