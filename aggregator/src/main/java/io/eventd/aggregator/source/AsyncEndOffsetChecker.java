package io.eventd.aggregator.source;

import io.eventd.core.FatalException;
import io.eventd.kafka.KafkaClientFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * Runs one {@link EndOffsetCheck} at a time for each source on a background thread, and applies its result on the task
 * thread. An unavailable topic therefore affects only its own source.
 */
final class AsyncEndOffsetChecker implements AutoCloseable {
    private final ExecutorService executor;
    private final AssignedPartitions partitions;
    private final EndOffsetCheck endOffsetCheck;
    private final List<InputOutageLogger> outageLoggers;
    private final Map<SourcePartitions, PendingCheck> pendingChecks = new HashMap<>();

    private record PendingCheck(
            CompletableFuture<List<EndOffsetCheck.PartitionStatus>> statuses, long startMillis, long idleStreamTime) {}

    AsyncEndOffsetChecker(KafkaClientFactory clients, String bootstrap, AssignedPartitions partitions) {
        this.partitions = partitions;
        executor = Executors.newFixedThreadPool(
                partitions.listSources().size(), new ExecutorThreadFactory("eventd-end-offsets"));
        endOffsetCheck = new EndOffsetCheck(clients);
        outageLoggers = partitions.listSources().stream()
                .map(source -> new InputOutageLogger(bootstrap, source.topics()))
                .toList();
    }

    /** Applies the pending checks that have completed, and returns their results. */
    List<EndOffsetCheck.PartitionStatus> applyCompletedChecks() {
        List<EndOffsetCheck.PartitionStatus> statuses = new ArrayList<>();
        for (SourcePartitions source : partitions.listSources()) {
            PendingCheck check = pendingChecks.get(source);
            if (check != null && check.statuses().isDone()) {
                pendingChecks.remove(source);
                statuses.addAll(applyCheck(source, check));
            }
        }
        return statuses;
    }

    private List<EndOffsetCheck.PartitionStatus> applyCheck(SourcePartitions source, PendingCheck check) {
        InputOutageLogger outageLogger = outageLoggers.get(source.sourceIndex());
        try {
            List<EndOffsetCheck.PartitionStatus> statuses = check.statuses().join();
            source.applyEndOffsetCheck(statuses, check.startMillis(), check.idleStreamTime());
            outageLogger.recordSuccess();
            return statuses;
        } catch (CompletionException failure) {
            if (failure.getCause() instanceof FatalException fatal) {
                throw fatal;
            }
            source.listPartitions().forEach(PartitionSplitState::markUnreachable);
            outageLogger.recordFailure(failure);
            return List.of();
        }
    }

    /** Starts a check for each source that has partitions and no pending check. */
    void startChecks(StreamTimesBySource streamTimes) {
        for (SourcePartitions source : partitions.listSources()) {
            if (!pendingChecks.containsKey(source) && !source.listPartitions().isEmpty()) {
                List<PartitionSplit> splits = source.listPartitions().stream()
                        .map(PartitionSplitState::toSplit)
                        .toList();
                long nowMillis = System.currentTimeMillis();
                pendingChecks.put(
                        source,
                        new PendingCheck(
                                CompletableFuture.supplyAsync(() -> endOffsetCheck.checkSplits(splits), executor),
                                nowMillis,
                                partitions.findTimeForIdlePartitions(source.sourceIndex(), streamTimes)));
            }
        }
    }

    @Override
    public void close() {
        endOffsetCheck.close();
        executor.shutdown();
    }
}
