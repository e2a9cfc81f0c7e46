package io.eventd.chaos.invariant;

import io.eventd.core.FatalException;
import io.eventd.core.RetriableException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.JournalState;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicReader;
import io.eventd.redis.store.RedisKeys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Checks during faults that each write to a result key has a committed value and does not revert to an older version, and that a
 * backfill leaves no gap and shows no partial value.
 */
public final class RedisInvariantChecker implements AutoCloseable {
    private static final long CHECK_INTERVAL_MILLIS = 100;
    private static final long SAMPLE_INTERVAL_MILLIS = 250;
    private static final int MAX_LISTED_VIOLATIONS = 50;

    private final CommittedVersions versions;
    private final BackfillContinuity backfillContinuity;
    private final BackfillHistoryEnds historyEnds = new BackfillHistoryEnds();
    private final RedisMonitor monitor;
    private final TopicReader reader;
    private final JournalReader journal;
    private final List<TopicPartition> partitions = new ArrayList<>();
    private final Map<TopicPartition, Long> nextOffsets = new HashMap<>();
    private final BlockingQueue<RedisEvent> eventQueue = new LinkedBlockingQueue<>();
    private final List<RedisEvent> uncheckedEvents = new ArrayList<>();
    private final List<Thread> threads = new ArrayList<>();

    private final List<Violation> violations = new CopyOnWriteArrayList<>();
    private final List<ProgressSample> samples = new CopyOnWriteArrayList<>();
    private final AtomicLong writeCount = new AtomicLong();
    private final AtomicLong violationCount = new AtomicLong();
    private volatile CommittedOutput committedOutput = new CommittedOutput(0, Optional.empty(), Map.of());
    private volatile @Nullable RecoveryTimer recoveryTimer;
    private volatile @Nullable RuntimeException failure;

    /**
     * The output that Kafka had committed at one check.
     *
     * @param checkStartMillis when the check started; all writes observed by then have been checked
     * @param endOffsets of the result topics; all output of {@code lastCheckpoint} precedes them
     */
    public record CommittedOutput(
            long checkStartMillis, Optional<CheckpointProgress> lastCheckpoint, Map<TopicPartition, Long> endOffsets) {
        /** The load generator uses no transactions, so each offset is a record. */
        public long countRecordsRead() {
            return lastCheckpoint.stream()
                    .flatMap(progress -> progress.partitions().stream())
                    .mapToLong(position -> position.nextOffset() - position.startOffset())
                    .sum();
        }

        public long getCheckpointId() {
            return lastCheckpoint.map(CheckpointProgress::checkpointId).orElse(0L);
        }
    }

    private interface IoTask {
        void run() throws IOException;
    }

    /** @param sentCount returns the number of events in the input topics */
    public RedisInvariantChecker(Pipeline pipeline, int redisPort, LongSupplier sentCount) {
        KafkaClientFactory clients = KafkaClientFactory.of(pipeline);
        versions = new CommittedVersions(pipeline);
        backfillContinuity = new BackfillContinuity(pipeline);
        reader = TopicReader.open(clients);
        journal = JournalReader.open(clients, pipeline);
        partitions.addAll(reader.listPartitions(pipeline.metricsTopic()));
        partitions.addAll(reader.listPartitions(pipeline.totalsTopic()));
        partitions.forEach(partition -> nextOffsets.put(partition, 0L));
        monitor = new RedisMonitor(
                redisPort, versions.getKeyPrefix(), new RedisKeys(pipeline.name()).offsetsKey(), event -> {
                    writeCount.addAndGet(event instanceof RedisEvent.Write ? 1 : 0);
                    eventQueue.add(event);
                });
        startPeriodicTask(CHECK_INTERVAL_MILLIS, monitor::readUntilDisconnected, () -> {});
        startPeriodicTask(CHECK_INTERVAL_MILLIS, this::checkQueuedEvents, () -> {
            reader.close();
            journal.close();
        });
        startPeriodicTask(SAMPLE_INTERVAL_MILLIS, () -> recordSample(sentCount), () -> {});
    }

    public CommittedOutput getCommittedOutput() {
        return committedOutput;
    }

    public BackfillHistoryEnds getHistoryEnds() {
        return historyEnds;
    }

    /** Starts timing until the first new result from one of {@code affectedPartitions}. */
    public RecoveryTimer startRecoveryTimer(Predicate<TopicPartition> affectedPartitions) {
        RecoveryTimer timer = new RecoveryTimer(System.currentTimeMillis(), affectedPartitions);
        recoveryTimer = timer;
        return timer;
    }

    /** Increases at the first connection to Redis, and at the reconnection after each restart. */
    public int getRedisConnectionCount() {
        return monitor.getConnectionCount();
    }

    public long getWriteCount() {
        return writeCount.get();
    }

    public long getViolationCount() {
        return violationCount.get();
    }

    /** Returns the first {@value #MAX_LISTED_VIOLATIONS} violations. */
    public List<Violation> getViolations() {
        return List.copyOf(violations);
    }

    public List<ProgressSample> getSamples() {
        return List.copyOf(samples);
    }

    public void checkHealthy() {
        RuntimeException cause = failure;
        if (cause != null) {
            throw new FatalException("The Redis invariant checker failed: " + cause, cause);
        }
    }

    @Override
    public void close() {
        threads.forEach(Thread::interrupt);
    }

    /** Reads Kafka after draining the Redis events, so that every record that a projector may have applied is known. */
    private void checkQueuedEvents() {
        long startMillis = System.currentTimeMillis();
        eventQueue.drainTo(uncheckedEvents);
        JournalState journalState = journal.poll();
        Optional<CheckpointProgress> lastCheckpoint = Optional.ofNullable(journalState.getCommittedProgress());
        DefinitionHistory definitions = journalState.getDefinitions();
        if (definitions != null) {
            historyEnds.addDefinitions(definitions);
            lastCheckpoint.ifPresent(progress -> backfillContinuity.addCheckpoint(
                    progress, definitions.currentEpoch().metricVersions()));
        }
        Map<TopicPartition, Long> endOffsets =
                reader.fetchEndOffsets(partitions, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET);
        reader.read(Map.copyOf(nextOffsets), endOffsets, record -> {
            versions.addCommittedRecord(record);
            nextOffsets.put(new TopicPartition(record.topic(), record.partition()), record.offset() + 1);
        });
        endOffsets.forEach((partition, end) -> nextOffsets.merge(partition, end, Math::max));
        uncheckedEvents.forEach(this::checkEvent);
        uncheckedEvents.clear();
        committedOutput = new CommittedOutput(startMillis, lastCheckpoint, endOffsets);
    }

    private void checkEvent(RedisEvent event) {
        switch (event) {
            case RedisEvent.DataLoss _ -> versions.clearCurrentVersions();
            case RedisEvent.OffsetLoss _ -> versions.clearTrailingVersions();
            case RedisEvent.Write write -> checkWrite(write);
        }
    }

    private void checkWrite(RedisEvent.Write write) {
        if (!versions.isCommitted(write)) {
            recordViolation(Violation.Kind.UNCOMMITTED, write);
            return;
        }
        Optional<CommittedVersions.Version> before = versions.findCurrentVersion(write.key());
        CommittedVersions.Version after = versions.advanceKey(write).orElse(null);
        if (after == null) {
            recordViolation(Violation.Kind.BACKWARDS, write);
            return;
        }
        before.flatMap(version -> backfillContinuity.checkWrite(write, version, after))
                .ifPresent(kind -> recordViolation(kind, write));
        RecoveryTimer timer = recoveryTimer;
        if (timer != null) {
            timer.recordWrite(after, write.atMillis());
        }
    }

    private void recordViolation(Violation.Kind kind, RedisEvent.Write write) {
        if (violationCount.incrementAndGet() <= MAX_LISTED_VIOLATIONS) {
            violations.add(new Violation(write.atMillis(), kind, write.key(), write.value()));
        }
    }

    private void recordSample(LongSupplier sentCount) {
        long lag = Math.max(0, sentCount.getAsLong() - committedOutput.countRecordsRead());
        samples.add(new ProgressSample(System.currentTimeMillis(), lag, writeCount.get()));
    }

    private void startPeriodicTask(long intervalMillis, IoTask task, Runnable onClose) {
        Thread thread = new Thread(
                () -> {
                    try {
                        while (true) {
                            runTask(task);
                            Thread.sleep(intervalMillis);
                        }
                    } catch (InterruptedException e) {
                        onClose.run();
                    }
                },
                "chaos-invariant-checker");
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    private void runTask(IoTask task) {
        try {
            task.run();
        } catch (IOException | RetriableException e) {
            // A fault made Redis or Kafka unreachable. The next run retries.
        } catch (RuntimeException e) {
            failure = e;
        }
    }
}
