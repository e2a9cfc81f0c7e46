package io.eventd.chaos.fault;

import io.eventd.chaos.cluster.FlinkRestClient;
import io.eventd.chaos.cluster.KafkaRequestInterceptor;

/** Detects a checkpoint that cannot complete because the responses to the sink's writes are blocked. */
final class StalledCheckpoints {
    /** Longer than a checkpoint takes to complete once its writes are acknowledged. */
    private static final long STALL_THRESHOLD_MILLIS = 400;

    private StalledCheckpoints() {}

    static FlinkRestClient.PendingCheckpoint awaitStalled(KafkaRequestInterceptor interceptor, FaultContext context) {
        FlinkRestClient flink = context.getCluster().getFlink();
        context.waitUntil(
                "the sink to write", () -> !interceptor.getInterceptedIds().isEmpty());
        return context.waitFor(
                "a checkpoint that waits for the sink",
                () -> flink.getCheckpointStats().pending().flatMap(first -> {
                    context.sleep(STALL_THRESHOLD_MILLIS);
                    return flink.getCheckpointStats()
                            .pending()
                            .filter(second -> second.id() == first.id()
                                    && second.acknowledgedTaskCount() > 0
                                    && second.acknowledgedTaskCount() < second.taskCount());
                }));
    }

    static String describeEvidence(FlinkRestClient.PendingCheckpoint stalledCheckpoint) {
        return "Checkpoint " + stalledCheckpoint.id() + " was in progress, acknowledged by "
                + stalledCheckpoint.acknowledgedTaskCount() + " of " + stalledCheckpoint.taskCount()
                + " tasks, and its output was reaching the broker.";
    }
}
