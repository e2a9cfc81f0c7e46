package io.eventd.audit.scope;

import io.eventd.core.FatalException;
import io.eventd.core.Limits;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.repair.RepairIndex;
import io.eventd.kafka.CleanupPolicy;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.RepairTopic;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** The offset ranges that Kafka retains of the input up to the audited checkpoint. */
public final class RetainedInput implements AuditedInput {
    /** Deleted events are assumed to be no newer than the first tenth of the retained records. These bound that sample. */
    private static final long MIN_SAMPLE_SIZE = 20;

    private static final long MAX_SAMPLE_SIZE = 1000;

    private final Pipeline pipeline;
    private final TopicReader reader;
    private final AuditCheckpoint auditCheckpoint;
    private final Map<TopicPartition, Long> startOffsets;
    private final Map<TopicPartition, Long> endOffsets = new HashMap<>();
    private final Map<String, Long> boundsByTopic = new HashMap<>();
    private final Set<String> topicsWithLastRecords = new HashSet<>();

    /** Reads each compacted topic once, to find whether compaction has removed any record. */
    public RetainedInput(Pipeline pipeline, TopicReader reader, AuditCheckpoint auditCheckpoint) {
        this.pipeline = pipeline;
        this.reader = reader;
        this.auditCheckpoint = auditCheckpoint;
        for (AuditCheckpoint.AuditedPartition audited : auditCheckpoint.partitions()) {
            if (!reader.listPartitions(audited.topicPartition().topic()).contains(audited.topicPartition())) {
                throw createTopicRecreatedError(audited);
            }
        }
        List<TopicPartition> partitions = auditCheckpoint.partitions().stream()
                .map(AuditCheckpoint.AuditedPartition::topicPartition)
                .toList();
        startOffsets = new HashMap<>(reader.fetchStartOffsets(partitions));
        Map<String, CleanupPolicy> policies = fetchCleanupPolicies(KafkaClientFactory.of(pipeline), partitions);
        policies.forEach((topic, policy) -> {
            if (policy == CleanupPolicy.COMPACT) {
                topicsWithLastRecords.add(topic);
            }
        });
        for (AuditCheckpoint.AuditedPartition audited : auditCheckpoint.partitions()) {
            addPartition(
                    audited,
                    policies.getOrDefault(audited.position().topic(), CleanupPolicy.DELETE)
                            .isCompacted());
        }
    }

    @Override
    public InputRetention getRetention() {
        return new InputRetention(boundsByTopic, topicsWithLastRecords);
    }

    @Override
    public void readRecords(Consumer<ConsumerRecord<byte[], byte[]>> consumer) {
        reader.read(startOffsets, endOffsets, consumer);
    }

    @Override
    public void readRange(OffsetRange range, Consumer<ConsumerRecord<byte[], byte[]>> consumer) {
        TopicPartition partition = new TopicPartition(range.topic(), range.partition());
        long logStartOffset = reader.fetchStartOffsets(List.of(partition)).getOrDefault(partition, 0L);
        reader.read(
                Map.of(partition, Math.max(logStartOffset, range.startOffset())),
                Map.of(partition, range.endOffset()),
                consumer);
    }

    @Override
    public RepairIndex readRepairs(Backfill backfill) {
        return RepairTopic.readRepairs(pipeline, backfill.repairsEndOffset());
    }

    @Override
    public boolean mayLackRecord(AuditCheckpoint.AuditedPartition audited, long offset) {
        boolean hasGaps = Objects.equals(boundsByTopic.get(audited.position().topic()), CheckpointProgress.MAX_TIME);
        return offset >= audited.position().startOffset()
                && offset < audited.position().nextOffset()
                && (hasGaps || offset < startOffsets.getOrDefault(audited.topicPartition(), 0L));
    }

    private void addPartition(AuditCheckpoint.AuditedPartition audited, boolean compacted) {
        TopicPartition partition = audited.topicPartition();
        CheckpointProgress.PartitionPosition position = audited.position();
        if (fetchHighWatermark(partition) < position.nextOffset()) {
            throw createTopicRecreatedError(audited);
        }
        long replayableOffset = auditCheckpoint.findFirstReplayableOffset(audited);
        boolean lacksBackfillRecords = startOffsets.getOrDefault(partition, 0L) > findMinBackfillOffset(partition);
        long start = startOffsets.merge(partition, replayableOffset, Math::max);
        endOffsets.put(partition, position.nextOffset());
        boolean lacksFirstRecords = lacksBackfillRecords
                || (start > position.startOffset() && position.nextOffset() > position.startOffset());
        if (compacted && (lacksFirstRecords || countRecords(partition, start) < position.nextOffset() - start)) {
            audited.streamTime().skipInitialRecords();
            boundsByTopic.put(partition.topic(), CheckpointProgress.MAX_TIME);
            // A record after the audited checkpoint may have replaced the last audited one of its key.
            if (replayableOffset > position.startOffset() || fetchHighWatermark(partition) > position.nextOffset()) {
                topicsWithLastRecords.remove(partition.topic());
            }
        } else if (lacksFirstRecords) {
            audited.streamTime().skipInitialRecords();
            boundsByTopic.merge(partition.topic(), estimateRetentionBound(audited, start), Math::max);
        }
    }

    /** A backfill may begin before the offset that {@code start} selected. */
    private long findMinBackfillOffset(TopicPartition partition) {
        return auditCheckpoint.histories().epochs().stream()
                .flatMap(epoch -> epoch.findNewBackfill().stream())
                .flatMap(backfill -> backfill.ranges().stream())
                .filter(range -> partition.equals(new TopicPartition(range.topic(), range.partition()))
                        && range.startOffset() < range.endOffset())
                .mapToLong(OffsetRange::startOffset)
                .reduce(Long.MAX_VALUE, Math::min);
    }

    private long fetchHighWatermark(TopicPartition partition) {
        return reader.fetchEndOffsets(List.of(partition), EndOffsetMode.HIGH_WATERMARK)
                .getOrDefault(partition, 0L);
    }

    private long countRecords(TopicPartition partition, long start) {
        AtomicLong recordCount = new AtomicLong();
        reader.read(
                Map.of(partition, start),
                Map.of(partition, endOffsets.getOrDefault(partition, start)),
                _ -> recordCount.incrementAndGet());
        return recordCount.get();
    }

    private long estimateRetentionBound(AuditCheckpoint.AuditedPartition audited, long start) {
        CheckpointProgress.PartitionPosition position = audited.position();
        long maxTimestamp = RetainedOffsetRanges.sampleMaximum(
                reader,
                audited.topicPartition(),
                start,
                position.nextOffset(),
                Math.clamp((position.nextOffset() - start) / 10, MIN_SAMPLE_SIZE, MAX_SAMPLE_SIZE),
                record -> record.timestamp() < 0 ? CheckpointProgress.MAX_TIME : record.timestamp());
        // A deleted outlier is ahead of the stream time, and an idle advance has then closed its window.
        long maxTime = auditCheckpoint.progress().inputs().stream()
                .filter(input -> input.topics().contains(position.topic()))
                .flatMap(input -> Stream.ofNullable(input.idleAdvance()))
                .mapToLong(CheckpointProgress.IdleAdvance::maxEventTime)
                .reduce(position.streamTime(), Math::max);
        return Math.min(maxTimestamp, maxTime) + Limits.MAX_FUTURE_MILLIS;
    }

    private static Map<String, CleanupPolicy> fetchCleanupPolicies(
            KafkaClientFactory clientFactory, List<TopicPartition> partitions) {
        try (Admin admin = clientFactory.createAdmin()) {
            return partitions.stream()
                    .map(TopicPartition::topic)
                    .distinct()
                    .collect(Collectors.toMap(topic -> topic, topic -> CleanupPolicy.fetchPolicy(admin, topic)));
        } catch (KafkaException e) {
            throw clientFactory.translateException("read the settings of the input topics", e);
        }
    }

    private static FatalException createTopicRecreatedError(AuditCheckpoint.AuditedPartition audited) {
        return new FatalException("The input partition " + audited.topicPartition()
                + " does not exist, or ends before the offset "
                + audited.position().nextOffset() + " up to which it was read. Its topic was deleted or recreated,"
                + " so the results cannot be recomputed.");
    }
}
