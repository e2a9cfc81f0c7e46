package io.eventd.chaos.fault;

import io.eventd.chaos.cluster.ChaosCluster;
import io.eventd.chaos.cluster.ServiceProcess;
import io.eventd.embedded.ChildProcess;

/** Replaces the job with {@code eventd upgrade}. */
final class UpgradeFaults {
    private static final String STOPPING_MESSAGE = "Stopping the job.";

    private UpgradeFaults() {}

    /** Changes a metric, which the new job backfills. */
    static String upgrade(FaultContext context) {
        int parallelism = context.awaitRunningJob().size();
        String metric = StalledBackfill.pickMetrics(context).getFirst();
        context.getCluster().reviseMetric(metric);
        try (StalledBackfill backfill = StalledBackfill.start(context, () -> startUpgrade(context, parallelism))) {
            backfill.interceptor().deliverBlocked();
            context.awaitSuccess(backfill.command());
            backfill.awaitCompletion(context);
            return "A new job changed " + metric + ". " + backfill.describeEvidence();
        }
    }

    /** Restores the parallelism afterwards, since the other faults need a standby with slots for the whole job. */
    static String rescale(FaultContext context) {
        int originalParallelism = context.awaitRunningJob().size();
        int temporaryParallelism =
                originalParallelism > 1 && context.getRandom().nextBoolean()
                        ? originalParallelism - 1
                        : originalParallelism + 1;
        runUpgrade(context, temporaryParallelism);
        runUpgrade(context, originalParallelism);
        return "The job ran with " + originalParallelism + ", " + temporaryParallelism + " and again "
                + originalParallelism + " subtasks.";
    }

    /** Kills the command, so that the JobManager has to complete the upgrade or resume the old job. */
    static String kill(FaultContext context) {
        ChaosCluster cluster = context.getCluster();
        int parallelism = context.awaitRunningJob().size();
        String oldJobId = cluster.getFlink().findActiveJobId();
        ServiceProcess command = startUpgrade(context, parallelism);
        context.waitUntil(
                "the old job to end",
                () -> !cluster.getFlink().findActiveJobId().equals(oldJobId));
        command.kill();
        String killEvidence = FaultContext.verifyKilled(command, command.getProcess());
        context.awaitRunningJob();
        return killEvidence + " It had stopped the job " + oldJobId + ".";
    }

    private static void runUpgrade(FaultContext context, int parallelism) {
        context.awaitSuccess(startUpgrade(context, parallelism));
        int subtaskCount = context.awaitRunningJob().size();
        FaultContext.checkEffect(subtaskCount == parallelism, "the new job has " + subtaskCount + " subtasks");
    }

    private static ServiceProcess startUpgrade(FaultContext context, int parallelism) {
        ServiceProcess upgrade = context.getCluster().startUpgrade(parallelism);
        ChildProcess command = upgrade.getProcess();
        context.waitUntil(
                "the upgrade to stop the job",
                () -> !command.isAlive() || command.readLogTail().contains(STOPPING_MESSAGE));
        FaultContext.checkEffect(
                command.readLogTail().contains(STOPPING_MESSAGE),
                "the upgrade stopped no job: " + command.readLogTail());
        context.markInjected();
        return upgrade;
    }
}
