package io.eventd.chaos.fault;

import io.eventd.chaos.cluster.ChaosCluster;
import io.eventd.chaos.cluster.FlinkRestClient;
import io.eventd.chaos.cluster.KafkaRequestInterceptor;
import io.eventd.chaos.cluster.ProxiedBroker;
import io.eventd.chaos.cluster.ServiceProcess;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.kafka.KafkaFutures;
import io.eventd.kafka.TopicAdmin;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.Uuid;

/** Kills or freezes the broker, or adds an input partition while the job runs. */
final class KafkaFaults {
    /** Longer than a read of the journal waits for an unreachable broker. */
    private static final Duration MAX_RESTORE_OUTAGE = Duration.ofSeconds(40);

    private KafkaFaults() {}

    static String kill(FaultContext context) {
        ProxiedBroker kafka = context.getCluster().getKafka();
        context.sleepRandomly(0, 1000);
        context.markInjected();
        kafka.getBroker().kill();
        String killEvidence =
                FaultContext.verifyKilled("the broker", kafka.getBroker().getProcess());
        kafka.getBroker().restart();
        return killEvidence + " It was ready again after " + context.formatTimeSinceInjection() + ".";
    }

    /**
     * Kills a TaskManager, and then the broker while the restore reads the journal. The broker stays down until that
     * restore has failed, because a shorter outage would only exercise the Kafka client's retries.
     */
    static String killMidRestore(FaultContext context) {
        ServiceProcess taskManager = context.pickRandom(context.awaitRunningJob());
        ChaosCluster cluster = context.getCluster();
        ProxiedBroker kafka = cluster.getKafka();
        FlinkRestClient flink = cluster.getFlink();
        String journalTopic = cluster.getPipeline().journalTopic();
        Uuid journalId = Objects.requireNonNull(TopicAdmin.describeTopics(kafka.getAdmin(), List.of(journalTopic))
                        .get(journalTopic))
                .topicId();
        int restoreCountBefore = flink.getCheckpointStats().restoreCount();
        FlinkRestClient.CheckpointStats statsAtKill;
        try (KafkaRequestInterceptor interceptor =
                kafka.getProxy().installInterceptor(KafkaRequestInterceptor.ofFetchesFromStart(journalId))) {
            context.markInjected();
            taskManager.kill();
            statsAtKill = context.waitFor(
                    "a restore that reads the journal",
                    () -> interceptor.getInterceptedIds().isEmpty()
                            ? Optional.empty()
                            : Optional.of(flink.getCheckpointStats())
                                    .filter(stats -> stats.restoreCount() > restoreCountBefore));
            kafka.getBroker().kill();
            interceptor.dropBlocked();
        }
        FaultContext.checkEffect(flink.listSinkTaskManagerIds().isEmpty(), "the restore had already finished");
        String killEvidence =
                FaultContext.verifyKilled("the broker", kafka.getBroker().getProcess());
        taskManager.start();
        boolean restoreFailed = context.waitAtMost(
                MAX_RESTORE_OUTAGE, () -> flink.getCheckpointStats().restoreCount() > statsAtKill.restoreCount());
        String outageEvidence = "That restore " + (restoreFailed ? "failed" : "was still waiting") + " after "
                + context.formatTimeSinceInjection() + ", and the broker was then restarted.";
        kafka.getBroker().restart();
        return "The restore of checkpoint " + statsAtKill.restoredId() + " was reading the journal. " + killEvidence
                + " " + outageEvidence;
    }

    static String freeze(FaultContext context) {
        ProxiedBroker kafka = context.getCluster().getKafka();
        return context.freezeProcess(
                kafka.getBroker().getProcess(), context.getRandom().nextLong(2000, 6000), kafka::isResponsive);
    }

    static String addPartitions(FaultContext context) {
        ProxiedBroker kafka = context.getCluster().getKafka();
        String topic = context.pickRandom(
                PipelinePlan.of(context.getCluster().getPipeline()).inputTopics());
        int newPartition = TopicAdmin.listPartitions(TopicAdmin.describeTopics(kafka.getAdmin(), List.of(topic))
                        .values())
                .size();
        context.markInjected();
        KafkaFutures.await(kafka.getAdmin()
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(newPartition + 1)))
                .all());
        context.getLoad().setPartitionCount(topic, newPartition + 1);
        context.waitUntil(
                "the job to read the new partition",
                () -> context.getInvariantChecker().getCommittedOutput().lastCheckpoint().stream()
                        .flatMap(progress -> progress.partitions().stream())
                        .anyMatch(position -> position.topic().equals(topic) && position.partition() == newPartition));
        return "Partition " + newPartition + " of " + topic + " was in a committed checkpoint after "
                + context.formatTimeSinceInjection() + ".";
    }
}
