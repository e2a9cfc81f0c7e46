package io.eventd.chaos.fault;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.chaos.cluster.ServiceProcess;
import io.eventd.chaos.workload.MarketplaceWorkload;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.BackfillProgress.Phase;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.RejectionReason;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/** Kills a TaskManager or the command while {@code eventd backfill} or {@code eventd replay} recomputes metrics. */
final class BackfillFaults {
    /** A replay backfills every metric that its dead letters name, and the audit needs others that were never recomputed. */
    private static final int MAX_REPAIRED_METRIC_COUNT = 2;

    private static final String PROGRESS_MESSAGE = "Backfilling ";

    private BackfillFaults() {}

    static Supplier<ServiceProcess> prepareBackfill(FaultContext context) {
        List<String> metrics = StalledBackfill.pickMetrics(context);
        return () -> context.getCluster().startBackfill(metrics);
    }

    /** Corrects only new dead letters, which no earlier replay has resolved. */
    static Supplier<ServiceProcess> prepareReplay(FaultContext context) {
        Pipeline pipeline = context.getCluster().getPipeline();
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            List<TopicPartition> partitions = reader.listPartitions(pipeline.deadLettersTopic());
            Map<TopicPartition, Long> startOffsets =
                    reader.fetchEndOffsets(partitions, EndOffsetMode.LAST_STABLE_OFFSET);
            List<String> corrections = context.waitFor("a dead letter to correct", () -> {
                List<String> lines = new ArrayList<>();
                reader.read(
                        startOffsets,
                        reader.fetchEndOffsets(partitions, EndOffsetMode.LAST_STABLE_OFFSET),
                        record -> correctDeadLetter(record.value()).ifPresent(lines::add));
                return lines.isEmpty() ? Optional.empty() : Optional.of(lines);
            });
            return () -> context.getCluster().startReplay(corrections);
        }
    }

    private static Optional<String> correctDeadLetter(byte[] json) {
        DeadLetter deadLetter = DeadLetter.parse(json);
        boolean correctable = deadLetter.stream() == null
                && deadLetter.reason() == RejectionReason.BAD_VALUE
                && deadLetter.metrics().size() <= MAX_REPAIRED_METRIC_COUNT
                && String.valueOf(deadLetter.value()).contains(MarketplaceWorkload.INVALID_NUMBER);
        return correctable
                ? Optional.of(new String(json, UTF_8).replace(MarketplaceWorkload.INVALID_NUMBER, "7"))
                : Optional.empty();
    }

    static String killTaskManagerWhileReading(FaultContext context, Supplier<ServiceProcess> commandStarter) {
        try (StalledBackfill backfill = StalledBackfill.start(context, commandStarter)) {
            ServiceProcess target = context.pickRandom(context.awaitRunningJob());
            String killEvidence = TaskManagerFaults.kill(
                    context,
                    target,
                    backfill.interceptor()::dropBlocked,
                    restoredId -> restoredId >= backfill.progress().id());
            context.awaitSuccess(backfill.command());
            backfill.awaitCompletion(context);
            return backfill.describeEvidence() + " " + killEvidence;
        }
    }

    /** Kills a TaskManager before the commit of a checkpoint that follows the first results of the new generation. */
    static String killTaskManagerWhilePublishing(FaultContext context) {
        try (StalledBackfill backfill = StalledBackfill.start(context, prepareBackfill(context))) {
            ServiceProcess target = context.pickRandom(context.awaitRunningJob());
            backfill.interceptor().deliverBlocked();
            context.waitUntil(
                    "the backfill to read its input",
                    () -> !backfill.findPhase(context).equals(Optional.of(Phase.READING)));
            BlockedCommit blockedCommit = BlockedCommit.blockNext(context, _ -> true);
            Optional<Phase> phase = backfill.findPhase(context);
            FaultContext.checkEffect(phase.isPresent(), "the backfill was already complete");
            String killEvidence = TaskManagerFaults.kill(context, target, blockedCommit);
            context.awaitSuccess(backfill.command());
            backfill.awaitCompletion(context);
            return "The backfill of " + backfill.command() + " was "
                    + phase.orElseThrow().name().toLowerCase(Locale.ROOT) + ". " + killEvidence;
        }
    }

    /** Runs the command again, which must wait for the same backfill instead of starting another job. */
    static String killCommand(FaultContext context, Supplier<ServiceProcess> commandStarter) {
        try (StalledBackfill backfill = StalledBackfill.start(context, commandStarter)) {
            String jobId = context.getCluster().getFlink().findActiveJobId();
            context.markInjected();
            backfill.command().kill();
            String killEvidence = FaultContext.verifyKilled(
                    backfill.command(), backfill.command().getProcess());
            ServiceProcess successor = commandStarter.get();
            context.waitUntil(
                    successor + " to report progress",
                    () -> !successor.getProcess().isAlive()
                            || successor.readOutput().contains(PROGRESS_MESSAGE));
            backfill.interceptor().deliverBlocked();
            context.awaitSuccess(successor);
            FaultContext.checkEffect(
                    context.getCluster().getFlink().findActiveJobId().equals(jobId),
                    successor + " started another job");
            backfill.awaitCompletion(context);
            return backfill.describeEvidence() + " " + killEvidence + " " + successor
                    + " waited for the same backfill.";
        }
    }
}
