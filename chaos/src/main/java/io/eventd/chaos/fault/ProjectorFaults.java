package io.eventd.chaos.fault;

import io.eventd.chaos.cluster.ServiceProcess;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** Kills or freezes one projector until the group reassigns its partitions to the other. */
final class ProjectorFaults {
    private ProjectorFaults() {}

    static String kill(FaultContext context) {
        ServiceProcess target = context.pickRandom(context.getCluster().getProjectors());
        Set<TopicPartition> assignedPartitions = awaitAssignment(context, target);
        context.sleepRandomly(0, 1000);
        context.markInjected(assignedPartitions::contains);
        target.kill();
        String evidence = FaultContext.verifyKilled(target, target.getProcess()) + " "
                + awaitTakeover(context, target, assignedPartitions);
        target.start();
        return evidence;
    }

    static String freeze(FaultContext context) {
        ServiceProcess target = context.pickRandom(context.getCluster().getProjectors());
        Set<TopicPartition> assignedPartitions = awaitAssignment(context, target);
        context.sleepRandomly(0, 1000);
        target.getProcess().suspend();
        context.markInjected(assignedPartitions::contains);
        String evidence;
        try {
            String takeoverEvidence = awaitTakeover(context, target, assignedPartitions);
            evidence = target + " was suspended for " + context.formatTimeSinceInjection() + ". " + takeoverEvidence;
        } finally {
            target.getProcess().resume();
        }
        return evidence + " It then resumed, and was assigned "
                + awaitAssignment(context, target).size() + " partitions.";
    }

    /** Waits until both projectors have partitions, and returns those of {@code projector}. */
    private static Set<TopicPartition> awaitAssignment(FaultContext context, ServiceProcess projector) {
        return context.waitFor("both projectors to have partitions", () -> {
            Map<String, Set<TopicPartition>> assignments = describeAssignments(context);
            boolean allAssigned = context.getCluster().getProjectors().stream()
                    .noneMatch(each -> assignments
                            .getOrDefault(each.getInstanceId(), Set.of())
                            .isEmpty());
            return Optional.ofNullable(allAssigned ? assignments.get(projector.getInstanceId()) : null);
        });
    }

    private static String awaitTakeover(
            FaultContext context, ServiceProcess target, Set<TopicPartition> assignedPartitions) {
        context.waitUntil("the other projector to take over", () -> {
            Map<String, Set<TopicPartition>> assignments = describeAssignments(context);
            return !assignments.containsKey(target.getInstanceId())
                    && assignments.values().stream().anyMatch(assignment -> assignment.containsAll(assignedPartitions));
        });
        context.awaitRecovery();
        return "The group reassigned its " + assignedPartitions.size() + " partitions to the other projector.";
    }

    private static Map<String, Set<TopicPartition>> describeAssignments(FaultContext context) {
        return context.getCluster()
                .getKafka()
                .describeAssignments(context.getCluster().getPipeline().name() + "-projector");
    }
}
