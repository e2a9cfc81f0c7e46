package io.eventd.aggregator.source;

import io.eventd.aggregator.failure.FatalErrors;
import io.eventd.kafka.TruncationDetector;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.concurrent.FutureUtils;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * Emits the records of its partitions in batches. It starts to fetch a partition only after the topic id is verified
 * and the partition has a stream time. Live input has priority: the backfills take turns whenever it has no records.
 */
final class PartitionReader implements SourceReader<SourceElement, PartitionSplit> {
    private final KafkaFetcher fetcher;
    private final Supplier<KafkaFetcher> backfillFetcherFactory;
    private final Queue<BackfillReader> backfillReaders = new ArrayDeque<>();
    private final SourceReaderContext context;
    private final AssignedPartitions partitions;
    private final AsyncEndOffsetChecker endOffsetChecker;
    private final BatchEmitter batchEmitter;
    private final boolean commitsOffsets;
    private final Set<String> unstartedSplitIds = new HashSet<>();
    private final Set<String> splitIdsAwaitingCheckpoint = new HashSet<>();

    /**
     * For each new partition, the first sync that the reader received after the assignment. Only stream times collected
     * from that sync on are safe to adopt, because by then the partition was holding the watermark back.
     */
    private final Map<String, Long> firstSyncIdBySplit = new HashMap<>();

    /** It is replaced only once it is complete, because until then Flink ignores any later future. */
    private CompletableFuture<Void> availability = new CompletableFuture<>();

    private boolean partitionsEmitted;
    private long snapshotCheckpointId;
    private List<PartitionSplit> snapshotSplits = List.of();

    PartitionReader(
            KafkaFetcher fetcher,
            Supplier<KafkaFetcher> backfillFetcherFactory,
            SourceReaderContext context,
            AssignedPartitions partitions,
            AsyncEndOffsetChecker endOffsetChecker,
            boolean commitsOffsets) {
        this.fetcher = fetcher;
        this.backfillFetcherFactory = backfillFetcherFactory;
        this.context = context;
        this.partitions = partitions;
        this.endOffsetChecker = endOffsetChecker;
        this.batchEmitter = new BatchEmitter(fetcher, partition -> partitions.getPartition(partition.toString()));
        this.commitsOffsets = commitsOffsets;
    }

    @Override
    public void start() {
        context.metricGroup().setPendingRecordsGauge(fetcher::getTotalLag);
    }

    @Override
    public void addSplits(List<PartitionSplit> splits) {
        Map<Long, List<BackfillCursor>> cursorsByBackfill = new TreeMap<>();
        for (PartitionSplit split : splits) {
            if (partitions.addSplit(split)) {
                unstartedSplitIds.add(split.splitId());
                partitions
                        .getPartition(split.splitId())
                        .streamBackfillCursors()
                        .filter(cursor -> !cursor.isFinished())
                        .forEach(cursor -> cursorsByBackfill
                                .computeIfAbsent(cursor.backfillId(), id -> new ArrayList<>())
                                .add(cursor));
            }
        }
        for (List<BackfillCursor> cursors : cursorsByBackfill.values()) {
            backfillReaders.add(new BackfillReader(backfillFetcherFactory.get(), cursors));
        }
        // Live input may wait for a new backfill, and would then never wake the task.
        availability.complete(null);
        endOffsetChecker.startChecks(StreamTimesBySource.EMPTY);
    }

    @Override
    public InputStatus pollNext(ReaderOutput<SourceElement> downstream) {
        if (!partitionsEmitted) {
            partitionsEmitted = true;
            downstream.collect(partitions);
        }
        // Also applied here because syncs are throttled under lag, and a recreated topic must be detected promptly.
        applyEndOffsetCheck();
        batchEmitter.retrySuspended(downstream);
        ConsumerRecords<byte[], ByteBuffer> records = FatalErrors.suppressRestartIfFatal(fetcher::poll);
        batchEmitter.emitFetched(records, downstream);
        int recordCount = records.count();
        for (int count = backfillReaders.size(); count > 0 && recordCount == 0; count--) {
            recordCount = pollNextBackfill(downstream);
        }
        context.metricGroup().getIOMetricGroup().getNumRecordsInCounter().inc(recordCount);
        return recordCount == 0 ? InputStatus.NOTHING_AVAILABLE : InputStatus.MORE_AVAILABLE;
    }

    private int pollNextBackfill(ReaderOutput<SourceElement> downstream) {
        int recordCount = backfillReaders.element().emitNext(downstream);
        BackfillReader reader = backfillReaders.remove();
        if (reader.isFinished()) {
            reader.close();
        } else {
            backfillReaders.add(reader);
        }
        return recordCount;
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        StreamTimeSyncRequest request = (StreamTimeSyncRequest) event;
        for (PartitionSplitState partition : partitions.listPartitions()) {
            if (partition.isAwaitingInitialStreamTime()) {
                long firstSyncId = firstSyncIdBySplit.computeIfAbsent(
                        partition.topicPartition().toString(), id -> request.syncId());
                if (request.syncId() > firstSyncId) {
                    partition.initializeStreamTime(request.streamTimes()
                            .summarize(List.of(partition.sourceIndex()))
                            .getTimeForNewPartition());
                }
            }
        }
        applyEndOffsetCheck();
        endOffsetChecker.startChecks(request.streamTimes());
        context.sendSourceEventToCoordinator(new StreamTimeSyncRequest.Response(
                request.syncId(),
                partitions.summarizeStreamTimes(),
                unstartedSplitIds.isEmpty() && partitions.allHaveLag()));
    }

    private void applyEndOffsetCheck() {
        for (EndOffsetCheck.PartitionStatus status :
                FatalErrors.suppressRestartIfFatal(endOffsetChecker::applyCompletedChecks)) {
            PartitionSplitState partition = partitions.getPartition(status.splitId());
            if (!partition.isAwaitingInitialStreamTime() && unstartedSplitIds.contains(status.splitId())) {
                startFetching(partition, status.logEnd());
            }
        }
    }

    /**
     * If a split without a leader epoch is beyond {@code logEnd}, the fetch will fail the job. It then waits for a
     * checkpoint with the epoch, so that each restart fails too.
     */
    private void startFetching(PartitionSplitState partition, OffsetAndMetadata logEnd) {
        PartitionSplit split = partition.toSplit();
        if (split.leaderEpoch() == null) {
            partition.setLeaderEpoch(TruncationDetector.chooseLeaderEpoch(split.nextOffset(), logEnd));
            if (split.nextOffset() > logEnd.offset() && logEnd.leaderEpoch().isPresent()) {
                splitIdsAwaitingCheckpoint.add(split.splitId());
            }
        }
        if (!splitIdsAwaitingCheckpoint.contains(split.splitId())
                && partition.streamBackfillCursors().noneMatch(BackfillCursor::blocksLiveInput)) {
            unstartedSplitIds.remove(split.splitId());
            fetcher.assignPartition(split.topicPartition(), partition.toSplit().toFetchPosition());
        }
    }

    @Override
    public List<PartitionSplit> snapshotState(long checkpointId) {
        snapshotCheckpointId = checkpointId;
        snapshotSplits = partitions.listPartitions().stream()
                .map(PartitionSplitState::toSplit)
                .toList();
        return snapshotSplits;
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
        if (checkpointId != snapshotCheckpointId) {
            return;
        }
        for (PartitionSplit split : snapshotSplits) {
            if (split.leaderEpoch() != null) {
                splitIdsAwaitingCheckpoint.remove(split.splitId());
            }
            if (commitsOffsets) {
                fetcher.commitOffset(split.topicPartition(), split.nextOffset());
            }
        }
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        if (availability.isDone()) {
            availability = new CompletableFuture<>();
        }
        FutureUtils.forward(batchEmitter.getAvailabilityFuture(), availability);
        backfillReaders.forEach(reader -> FutureUtils.forward(reader.getAvailabilityFuture(), availability));
        return availability;
    }

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {
        endOffsetChecker.close();
        fetcher.close();
        backfillReaders.forEach(BackfillReader::close);
    }
}
