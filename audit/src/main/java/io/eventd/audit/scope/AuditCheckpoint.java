package io.eventd.audit.scope;

import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.LatestResult;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.journal.StreamTimeAdjustment;
import io.eventd.core.journal.StreamTimeAdjustmentBatch;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.stored.JournalCodec;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.JournalState;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;

/** The checkpoint that is audited, with the journal's description of the input up to it. */
public final class AuditCheckpoint {
    private static final int MAX_EARLIER_CHECKPOINTS = 20_000;
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(5);

    private final CheckpointProgress progress;
    private final MetricVersionIndex histories;
    private final OutboxReplayDetector replayDetector;
    private final List<AuditedPartition> partitions = new ArrayList<>();
    private final Map<TopicPartition, AuditedPartition> partitionsByName = new HashMap<>();
    private final Map<TopicPartition, RetainedAdjustments> adjustments = new HashMap<>();
    private final NavigableMap<Long, CheckpointProgress> earlierProgress = new TreeMap<>();
    private final CheckpointOffsets earlierOffsets = new CheckpointOffsets();
    private final UnabortedCheckpoints unabortedCheckpoints = new UnabortedCheckpoints(MAX_EARLIER_CHECKPOINTS);

    /**
     * An input partition.
     *
     * @param index its position when sorted by topic and partition
     * @param position its offsets and stream time at the checkpoint, as the aggregator reported them
     */
    public record AuditedPartition(
            int index,
            TopicPartition topicPartition,
            CheckpointProgress.PartitionPosition position,
            ReplayedStreamTime streamTime,
            TableReadHistory tableReads) {
        /**
         * Returns this partition as a backfill reads it: under the current rules, and with its own stream time.
         *
         * @param wallClock limits the event times that it accepts. The journal does not record that clock of a backfill
         */
        public AuditedPartition copyForBackfill(OffsetRange range, long wallClock) {
            ReplayedStreamTime backfillTime = new ReplayedStreamTime(0);
            backfillTime.addAdjustment(new StreamTimeAdjustment(
                    StreamTimeAdjustment.Cause.CLAMPED,
                    range.topic(),
                    range.partition(),
                    range.startOffset(),
                    range.endOffset(),
                    wallClock));
            return new AuditedPartition(
                    index,
                    topicPartition,
                    new CheckpointProgress.PartitionPosition(
                            range.topic(),
                            range.partition(),
                            range.startOffset(),
                            range.endOffset(),
                            CheckpointProgress.MIN_TIME,
                            false,
                            0,
                            null,
                            position.snapshotEndOffset()),
                    backfillTime,
                    new TableReadHistory());
        }
    }

    private AuditCheckpoint(CheckpointProgress progress, DefinitionHistory definitions) {
        this.progress = progress;
        replayDetector = new OutboxReplayDetector(progress.checkpointId());
        this.histories = new MetricVersionIndex(definitions, progress.backfills());
        for (CheckpointProgress.PartitionPosition position : progress.partitions().stream()
                .filter(position -> histories.findSource(position.topic()).isPresent())
                .sorted(Comparator.comparing(CheckpointProgress.PartitionPosition::topic)
                        .thenComparingInt(CheckpointProgress.PartitionPosition::partition))
                .toList()) {
            AuditedPartition audited = new AuditedPartition(
                    partitions.size(),
                    new TopicPartition(position.topic(), position.partition()),
                    position,
                    new ReplayedStreamTime(position.currentRulesOffset()),
                    new TableReadHistory());
            partitions.add(audited);
            partitionsByName.put(audited.topicPartition(), audited);
        }
        addTableReads(progress);
    }

    /** Audits the last of {@code checkpoints}, for input whose stream times were never adjusted. */
    public static AuditCheckpoint ofCheckpoints(
            DefinitionHistory definitions, List<CheckpointProgress> checkpoints, List<CommitMarker> markers) {
        AuditCheckpoint auditCheckpoint = new AuditCheckpoint(checkpoints.getLast(), definitions);
        markers.forEach(auditCheckpoint::addMarker);
        checkpoints.forEach(auditCheckpoint::addEarlierProgress);
        return auditCheckpoint;
    }

    /** Reads the last fully committed checkpoint. On return, all of its output is readable. */
    public static AuditCheckpoint readLatest(
            Pipeline pipeline, KafkaClientFactory clientFactory, TopicReader reader, Duration timeout) {
        AuditCheckpoint auditCheckpoint = awaitCommitted(pipeline, clientFactory, reader, timeout)
                .orElseThrow(() -> new FatalException("The " + pipeline + " has committed no checkpoint on Kafka at "
                        + clientFactory.bootstrapServers()
                        + " since its first start or last upgrade. Start it with `eventd up`, then audit."));
        awaitTransactionMarkers(pipeline, reader);
        reader.read(
                reader.listPartitions(pipeline.journalTopic()),
                EndOffsetMode.LAST_STABLE_OFFSET,
                auditCheckpoint::applyJournalRecord);
        auditCheckpoint.partitions.forEach(audited ->
                auditCheckpoint.getAdjustments(audited.topicPartition()).applyTo(audited.streamTime()));
        return auditCheckpoint;
    }

    private static Optional<AuditCheckpoint> awaitCommitted(
            Pipeline pipeline, KafkaClientFactory clientFactory, TopicReader reader, Duration timeout) {
        if (reader.listPartitions(pipeline.journalTopic()).isEmpty()) {
            return Optional.empty();
        }
        try (JournalReader journal = JournalReader.open(clientFactory, pipeline)) {
            return Polling.waitFor(timeout, () -> findCommitted(journal.poll(), pipeline));
        }
    }

    /**
     * Waits for transaction markers, which reach the partitions of a transaction one at a time. A transaction that is
     * still open at the timeout belongs to a later checkpoint (of a killed aggregator), and hides no output of this
     * one.
     */
    private static void awaitTransactionMarkers(Pipeline pipeline, TopicReader reader) {
        List<TopicPartition> outputPartitions = pipeline.outputTopics().stream()
                .flatMap(topic -> reader.listPartitions(topic).stream())
                .toList();
        Map<TopicPartition, Long> highWatermarks =
                reader.fetchEndOffsets(outputPartitions, EndOffsetMode.HIGH_WATERMARK);
        Polling.waitUntil(
                COMMIT_TIMEOUT,
                () -> reader.fetchEndOffsets(outputPartitions, EndOffsetMode.LAST_STABLE_OFFSET).entrySet().stream()
                        .allMatch(stable -> stable.getValue() >= highWatermarks.getOrDefault(stable.getKey(), 0L)));
    }

    /** Returns empty if no checkpoint of the current epoch is fully committed. */
    private static Optional<AuditCheckpoint> findCommitted(JournalState journal, Pipeline pipeline) {
        CheckpointProgress progress = journal.getCommittedProgress();
        DefinitionHistory definitions = journal.getDefinitions();
        return progress == null
                        || definitions == null
                        || progress.checkpointId() < definitions.currentEpoch().firstCheckpointId()
                ? Optional.empty()
                : Optional.of(new AuditCheckpoint(progress, addRegistrySettings(definitions, pipeline)));
    }

    /** The journal omits them, because they hold credentials. */
    private static DefinitionHistory addRegistrySettings(DefinitionHistory definitions, Pipeline pipeline) {
        return new DefinitionHistory(
                definitions.checkpointBase(),
                definitions.generations(),
                definitions.epochs().stream()
                        .map(epoch -> epoch.withRegistriesOf(pipeline))
                        .toList(),
                definitions.minCutoverTimes(),
                definitions.prunedDedupe());
    }

    private void applyJournalRecord(ConsumerRecord<byte[], byte[]> record) {
        if (record.value() == null) {
            return;
        }
        switch (JournalCodec.decode(record.value())) {
            case StreamTimeAdjustment adjustment -> addAdjustment(adjustment, getCheckpointId(record));
            case StreamTimeAdjustmentBatch batch -> {
                if (isReplayed(batch.topic(), getCheckpointId(record))) {
                    getAdjustments(new TopicPartition(batch.topic(), batch.partition()))
                            .addBatch(batch);
                }
            }
            case CheckpointProgress past -> addEarlierProgress(past);
            case CommitMarker marker -> addMarker(marker);
            case DefinitionHistory _, LatestResult _ -> {}
        }
    }

    private void addMarker(CommitMarker marker) {
        unabortedCheckpoints.addMarker(marker);
        replayDetector.addMarker(marker);
    }

    private void addAdjustment(StreamTimeAdjustment adjustment, long checkpointId) {
        if (isReplayed(adjustment.topic(), checkpointId)) {
            findPartition(adjustment.topic(), adjustment.partition())
                    .ifPresent(audited -> audited.streamTime().addAdjustment(adjustment));
        }
    }

    private boolean isReplayed(String topic, long checkpointId) {
        return !histories.isSuperseded(checkpointId) && !histories.wasReadByRemovedSource(topic, checkpointId);
    }

    private RetainedAdjustments getAdjustments(TopicPartition partition) {
        return adjustments.computeIfAbsent(partition, _ -> new RetainedAdjustments());
    }

    /** Returns the input offset from which the journal retains all that is needed to replay the partition. */
    long findFirstReplayableOffset(AuditedPartition audited) {
        long offset = getAdjustments(audited.topicPartition()).findFirstCompleteOffset();
        SourceHistory source =
                histories.findSource(audited.topicPartition().topic()).orElseThrow();
        DefinitionEpoch firstEpoch = histories.epochs().get(source.firstEpochIndex());
        boolean readsEarlierInput =
                firstEpoch.findNewBackfill().filter(Backfill::withoutState).isPresent();
        return firstEpoch.startPositions().stream()
                .filter(start -> new TopicPartition(start.topic(), start.partition()).equals(audited.topicPartition()))
                .mapToLong(start -> readsEarlierInput ? start.startOffset() : start.nextOffset())
                .reduce(Math.max(audited.position().startOffset(), offset), Math::max);
    }

    /** Keeps only the watermarks and the offsets, to bound memory. */
    private void addEarlierProgress(CheckpointProgress past) {
        if (past.checkpointId() >= checkpointId() || histories.isSuperseded(past.checkpointId())) {
            return;
        }
        addTableReads(past);
        addOffsets(past);
        earlierProgress.put(
                past.checkpointId(),
                new CheckpointProgress(
                        past.checkpointId(),
                        0,
                        past.inputs(),
                        0,
                        selectTrailingTimes(past),
                        List.of(),
                        past.counters(),
                        past.laggingMetrics(),
                        past.backfills()));
        if (earlierProgress.size() > MAX_EARLIER_CHECKPOINTS) {
            earlierProgress.pollFirstEntry();
        }
    }

    private Map<String, Long> selectTrailingTimes(CheckpointProgress checkpoint) {
        Map<String, Long> times = new HashMap<>(checkpoint.metricWatermarks());
        times.keySet()
                .removeIf(name -> histories.findByName(name).stream().noneMatch(MetricVersionHistory::isTrailing));
        return Map.copyOf(times);
    }

    private void addOffsets(CheckpointProgress checkpoint) {
        long[] nextOffsets = new long[partitions.size()];
        for (CheckpointProgress.PartitionPosition position : checkpoint.partitions()) {
            if (isReplayed(position.topic(), checkpoint.checkpointId())) {
                findPartition(position.topic(), position.partition())
                        .ifPresent(audited -> nextOffsets[audited.index()] = position.nextOffset());
            }
        }
        earlierOffsets.addCheckpoint(checkpoint.checkpointId(), nextOffsets, MAX_EARLIER_CHECKPOINTS);
    }

    private void addTableReads(CheckpointProgress checkpoint) {
        for (CheckpointProgress.PartitionPosition position : checkpoint.partitions()) {
            histories
                    .findSource(position.topic())
                    .map(source -> new SourceNode(source.currentConfig()))
                    .filter(SourceNode::isTable)
                    .ifPresent(table -> findPartition(position.topic(), position.partition())
                            .ifPresent(audited -> audited.tableReads()
                                    .addCheckpoint(
                                            position.nextOffset(),
                                            histories
                                                    .watermarks()
                                                    .computeCompleteTime(table, checkpoint.inputs())
                                                    .max())));
        }
    }

    public long checkpointId() {
        return progress.checkpointId();
    }

    /**
     * Returns true if a later transaction may have replayed output of this checkpoint. That transaction may belong to an
     * epoch whose definitions are not committed yet.
     */
    public boolean hasLaterReplay() {
        return replayDetector.hasLaterReplay();
    }

    /** Returns the checkpoint that wrote {@code record}, or the audited one if the header is missing or invalid. */
    public long getCheckpointId(ConsumerRecord<byte[], byte[]> record) {
        Header header = record.headers().lastHeader(CommitMarker.CHECKPOINT_HEADER);
        try {
            return header == null || header.value() == null
                    ? checkpointId()
                    : Long.parseLong(new String(header.value(), StandardCharsets.US_ASCII));
        } catch (NumberFormatException e) {
            return checkpointId();
        }
    }

    public CheckpointProgress progress() {
        return progress;
    }

    /**
     * Returns the progress that bounds the output with this {@code checkpointId}. It is that of a later checkpoint if this one
     * was aborted, or if the journal no longer has it.
     */
    public CheckpointProgress getProgressAt(long checkpointId) {
        return getRetainedProgress(unabortedCheckpoints.findCeiling(checkpointId));
    }

    private CheckpointProgress getRetainedProgress(long minCheckpointId) {
        Map.Entry<Long, CheckpointProgress> entry = earlierProgress.ceilingEntry(minCheckpointId);
        return entry == null ? progress : entry.getValue();
    }

    /** Returns empty if {@code checkpointId} was aborted, or if the journal no longer has its progress. */
    public Optional<CheckpointProgress> findProgress(long checkpointId) {
        return Optional.of(getProgressAt(checkpointId)).filter(found -> found.checkpointId() == checkpointId);
    }

    /** Returns the progress of the last audited checkpoint in which {@code history} ran, if the journal has it. */
    public Optional<CheckpointProgress> findLastProgress(MetricVersionHistory history) {
        long lastCheckpointId = history.isStopped()
                ? histories.epochs().get(history.versions().lastKey() + 1).restoredCheckpointId()
                : checkpointId();
        // The markers of a savepoint may never be committed.
        return Optional.of(getRetainedProgress(lastCheckpointId))
                .filter(found -> found.checkpointId() == lastCheckpointId);
    }

    /** Returns the offsets of the checkpoints before the audited one. */
    public CheckpointOffsets earlierOffsets() {
        return earlierOffsets;
    }

    public MetricVersionIndex histories() {
        return histories;
    }

    public List<AuditedPartition> partitions() {
        return partitions;
    }

    /** Returns {@code topic:partition:offset}, and the event's index unless that is 0. */
    public String describePosition(EventPosition position) {
        TopicPartition partition = partitions.get(position.partitionIndex()).topicPartition();
        return partition.topic() + ":" + partition.partition() + ":" + position.offset()
                + (position.eventIndex() == 0 ? "" : ", event " + position.eventIndex());
    }

    public Optional<AuditedPartition> findPartition(String topic, int partition) {
        return Optional.ofNullable(partitionsByName.get(new TopicPartition(topic, partition)));
    }
}
