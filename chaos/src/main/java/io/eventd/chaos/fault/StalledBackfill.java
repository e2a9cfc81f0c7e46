package io.eventd.chaos.fault;

import io.eventd.chaos.cluster.KafkaRequestInterceptor;
import io.eventd.chaos.cluster.ServiceProcess;
import io.eventd.core.config.Metric;
import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.OffsetRange;
import io.eventd.embedded.ChildProcess;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A backfill that cannot finish reading, because the proxy blocks the fetches of one of its consumers. */
record StalledBackfill(
        KafkaRequestInterceptor interceptor, ServiceProcess command, long checkpointId, BackfillProgress progress)
        implements AutoCloseable {
    private static final int MAX_METRIC_COUNT = 3;

    /** Starts a command, and waits until a committed checkpoint shows that its backfill has unread input. */
    static StalledBackfill start(FaultContext context, Supplier<ServiceProcess> commandStarter) {
        context.awaitRunningJob();
        KafkaRequestInterceptor interceptor = context.getCluster()
                .getKafka()
                .getProxy()
                .installInterceptor(KafkaRequestInterceptor.ofBackfillFetches());
        ServiceProcess command = commandStarter.get();
        CheckpointProgress checkpoint = context.waitFor("a checkpoint during the backfill", () -> {
            ChildProcess process = command.getProcess();
            FaultContext.checkEffect(
                    process.isAlive() || process.onExit().join() == 0, command + " failed: " + process.readLogTail());
            return findLastCheckpoint(context)
                    .filter(last -> !last.backfills().isEmpty()
                            && !interceptor.getInterceptedIds().isEmpty());
        });
        BackfillProgress progress = checkpoint.backfills().getLast();
        FaultContext.checkEffect(
                OffsetRange.countOffsets(progress.unreadRanges()) > 0, "the backfill had read all its input");
        return new StalledBackfill(interceptor, command, checkpoint.checkpointId(), progress);
    }

    /**
     * Returns the names of a few random metrics among those at even indexes. A backfill would repair the damage of earlier faults, so the other
     * metrics keep theirs for the audit.
     */
    static List<String> pickMetrics(FaultContext context) {
        List<Metric> metrics = context.getCluster().getPipeline().metrics();
        List<String> candidates = IntStream.range(0, metrics.size())
                .filter(index -> index % 2 == 0)
                .mapToObj(index -> metrics.get(index).name())
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(candidates, context.getRandom());
        return candidates.subList(0, Math.min(MAX_METRIC_COUNT, candidates.size()));
    }

    /** Returns the phase at the last committed checkpoint, or empty if the backfill is complete. */
    Optional<BackfillProgress.Phase> findPhase(FaultContext context) {
        return findLastCheckpoint(context).orElseThrow().backfills().stream()
                .filter(current -> current.id() == progress.id())
                .map(BackfillProgress::phase)
                .findFirst();
    }

    /** Waits until the backfill is complete and its results are in Redis. */
    void awaitCompletion(FaultContext context) {
        context.waitUntil("the backfill to complete", () -> findPhase(context).isEmpty());
        context.awaitRecovery();
    }

    String describeEvidence() {
        return "At checkpoint " + checkpointId + " the backfill of " + command + " had "
                + OffsetRange.countOffsets(progress.unreadRanges()) + " unread records.";
    }

    @Override
    public void close() {
        interceptor.close();
    }

    private static Optional<CheckpointProgress> findLastCheckpoint(FaultContext context) {
        return context.getInvariantChecker().getCommittedOutput().lastCheckpoint();
    }
}
