package io.eventd.aggregator.source;

import io.eventd.core.journal.DefinitionHistory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.jspecify.annotations.Nullable;

/**
 * Assigns partitions to readers round-robin, and periodically syncs their stream times with a {@link
 * StreamTimeSyncRequest}.
 *
 * <p>Sends no event to a reader while a checkpoint is pending. Flink buffers such an event until the reader has
 * acknowledged the checkpoint. If the reader fails first, Flink discards the buffer without completing the event's
 * future, and the next checkpoint waits for that future forever.
 */
final class PartitionEnumerator implements SplitEnumerator<PartitionSplit, EnumeratorState> {
    private static final long DISCOVERY_INTERVAL_MILLIS = 3000;
    private static final long NO_CHECKPOINT = -1;

    private final SplitEnumeratorContext<PartitionSplit> context;
    private final PartitionDiscoverer discoverer;
    private final InputOutageLogger outageLogger;
    private final DefinitionHistory definitions;
    private final Set<String> knownSplitIds = ConcurrentHashMap.newKeySet();
    private final List<PartitionSplit> unassignedSplits = new ArrayList<>();
    private final Set<Integer> pendingReaders = new HashSet<>();
    private final StreamTimeSyncThrottle syncThrottle = new StreamTimeSyncThrottle();
    private long pendingCheckpointId = NO_CHECKPOINT;
    private long syncId;
    private StreamTimesBySource streamTimes = StreamTimesBySource.EMPTY;

    PartitionEnumerator(
            SplitEnumeratorContext<PartitionSplit> context,
            PartitionDiscoverer discoverer,
            InputOutageLogger outageLogger,
            EnumeratorState restoredState) {
        this.context = context;
        this.discoverer = discoverer;
        this.outageLogger = outageLogger;
        definitions = restoredState.definitions();
        knownSplitIds.addAll(restoredState.knownSplitIds());
        unassignedSplits.addAll(restoredState.unassignedSplits());
    }

    @Override
    public void start() {
        context.callAsync(
                () -> discoverer.discoverNewSplits(Set.copyOf(knownSplitIds)),
                this::handleDiscoveryResult,
                0,
                DISCOVERY_INTERVAL_MILLIS);
        context.callAsync(
                () -> true,
                (ticked, failure) -> startSyncIfDue(),
                StreamTimeSyncThrottle.TICK_MILLIS,
                StreamTimeSyncThrottle.TICK_MILLIS);
    }

    private void handleDiscoveryResult(List<PartitionSplit> splits, @Nullable Throwable failure) {
        if (failure == null) {
            splits.stream().filter(split -> knownSplitIds.add(split.splitId())).forEach(unassignedSplits::add);
            assignSplits();
        } else if (knownSplitIds.isEmpty()) {
            // After the first discovery, the readers log outages.
            outageLogger.recordFailure(failure);
        }
    }

    /**
     * Assigns all splits in one call, so that no checkpoint sees a subset of the initial partitions as the whole input.
     */
    private void assignSplits() {
        if (unassignedSplits.isEmpty() || !canSendEvents()) {
            return;
        }
        Map<Integer, List<PartitionSplit>> assignment = new HashMap<>();
        int splitIndex = knownSplitIds.size() - unassignedSplits.size();
        for (PartitionSplit split : unassignedSplits) {
            assignment
                    .computeIfAbsent(splitIndex++ % context.currentParallelism(), subtaskIndex -> new ArrayList<>())
                    .add(split);
        }
        unassignedSplits.clear();
        syncThrottle.requestImmediateSync();
        context.assignSplits(new SplitsAssignment<>(assignment));
    }

    private void startSyncIfDue() {
        if (pendingReaders.isEmpty() && canSendEvents() && syncThrottle.tryAcquire()) {
            StreamTimeSyncRequest request = new StreamTimeSyncRequest(++syncId, streamTimes);
            streamTimes = StreamTimesBySource.EMPTY;
            pendingReaders.addAll(context.registeredReaders().keySet());
            pendingReaders.forEach(subtaskIndex -> context.sendEventToSourceReader(subtaskIndex, request));
        }
    }

    @Override
    public void handleSourceEvent(int subtaskIndex, SourceEvent event) {
        StreamTimeSyncRequest.Response response = (StreamTimeSyncRequest.Response) event;
        if (response.syncId() == syncId && pendingReaders.remove(subtaskIndex)) {
            streamTimes = streamTimes.merge(response.streamTimes());
            if (!response.allHaveLag()) {
                syncThrottle.requestImmediateSync();
            }
        }
    }

    /**
     * A restarted reader is back at a checkpoint, so the stream times collected so far may be ahead of it and are
     * discarded. The restart has also aborted any pending checkpoint, of which Flink may send no notification.
     */
    @Override
    public void addReader(int subtaskIndex) {
        pendingCheckpointId = NO_CHECKPOINT;
        pendingReaders.clear();
        syncThrottle.requestImmediateSync();
        streamTimes = StreamTimesBySource.EMPTY;
        assignSplits();
    }

    @Override
    public void addSplitsBack(List<PartitionSplit> splits, int subtaskIndex) {
        unassignedSplits.addAll(splits);
    }

    @Override
    public void handleSplitRequest(int subtaskIndex, @Nullable String host) {}

    @Override
    public EnumeratorState snapshotState(long checkpointId) {
        // Back-to-back checkpoints may leave no tick between them.
        startSyncIfDue();
        pendingCheckpointId = checkpointId;
        return new EnumeratorState(definitions, Set.copyOf(knownSplitIds), List.copyOf(unassignedSplits));
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
        resumeEventsAfter(checkpointId);
    }

    @Override
    public void notifyCheckpointAborted(long checkpointId) {
        resumeEventsAfter(checkpointId);
    }

    private void resumeEventsAfter(long checkpointId) {
        if (checkpointId >= pendingCheckpointId) {
            pendingCheckpointId = NO_CHECKPOINT;
            assignSplits();
        }
    }

    private boolean canSendEvents() {
        return pendingCheckpointId == NO_CHECKPOINT
                && context.registeredReaders().size() == context.currentParallelism();
    }

    @Override
    public void close() {
        discoverer.close();
    }
}
