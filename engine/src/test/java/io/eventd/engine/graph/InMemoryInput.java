package io.eventd.engine.graph;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;
import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.event.Event;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.upgrade.SnapshotMetadata;
import io.eventd.engine.JobSpec;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.ingest.IngestStage;
import io.eventd.engine.ingest.RecordProcessor;
import io.eventd.engine.watermark.BackfillSourceProgress;
import io.eventd.engine.watermark.PartitionStreamTime;
import io.eventd.engine.watermark.ReaderProgress;
import io.eventd.engine.watermark.ResumedTime;
import io.eventd.engine.watermark.SourceProgress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The input topics and source readers of a {@link StageTestHarness}. */
final class InMemoryInput {
    private final Map<String, List<InputRecord>> logs = new HashMap<>();
    private final List<Partition> partitions = new ArrayList<>();
    private JobSpec job;
    private PipelinePlan plan;

    /** What the readers report for a table that is not idle. By default only its snapshot counts as read. */
    long fullyReadTime = MIN_TIME + 1;

    /** The time up to which every partition counts as read. By default all have a backlog. */
    long wallClockTime = MIN_TIME;

    /** True lets a test close windows with a few events. */
    boolean reportsProvisionalTime = true;

    /** A null {@code value} is a tombstone. */
    record InputRecord(String key, String value, long timestamp) {}

    private final class Partition {
        final String topic;
        final int index;
        final int sourceIndex;
        final IngestStage reader;
        final List<InMemoryBackfillCursor> cursors = new ArrayList<>();
        PartitionStreamTime streamTime = new PartitionStreamTime(PartitionStreamTime.State.INITIAL, () -> MAX_TIME);
        int offset;
        long snapshotEndOffset;

        Partition(String topic, int index, IngestStage reader) {
            this.topic = topic;
            this.index = index;
            this.reader = reader;
            sourceIndex = plan.sources().indexOf(plan.getSource(topic));
            snapshotEndOffset =
                    plan.getSource(topic).isTable() ? getLog(topic, index).size() : 0;
        }

        void readToEnd() {
            if (cursors.stream().anyMatch(InMemoryBackfillCursor::blocksLiveInput)) {
                return;
            }
            RecordProcessor processor = reader.getLiveProcessor(
                    sourceIndex,
                    cursors.stream()
                            .filter(cursor -> !cursor.finished)
                            .map(cursor -> cursor.backfill.id())
                            .collect(Collectors.toSet()));
            for (; offset < getLog(topic, index).size(); offset++) {
                processRecord(processor, offset, streamTime);
            }
        }

        void readBackfill(InMemoryBackfillCursor cursor, int maxRecords) {
            long endOffset = isTable() ? offset : cursor.range.endOffset();
            RecordProcessor processor = reader.getBackfillProcessor(cursor.backfill.id(), sourceIndex);
            for (int count = 0; count < maxRecords && cursor.offset < endOffset; count++) {
                processRecord(processor, cursor.offset++, cursor.streamTime);
            }
            if (cursor.offset >= endOffset) {
                if (cursor.blocksLiveInput()) {
                    streamTime.continueFrom(cursor.streamTime);
                }
                cursor.finished = true;
                reader.flushBackfills();
                readToEnd();
            }
        }

        private void processRecord(RecordProcessor processor, int recordOffset, PartitionStreamTime recordStreamTime) {
            Event event = processor.event();
            event.topic = topic;
            event.partition = index;
            event.offset = recordOffset;
            InputRecord record = getLog(topic, index).get(recordOffset);
            event.timestamp = record.timestamp();
            event.key = record.key() == null ? null : record.key().getBytes(UTF_8);
            event.setValue(record.value() == null ? null : record.value().getBytes(UTF_8));
            processor.processRecord(recordStreamTime, snapshotEndOffset);
        }

        boolean isTable() {
            return plan.getSource(topic).isTable();
        }

        long getStreamTime() {
            return reportsProvisionalTime ? streamTime.get() : streamTime.getConfirmed();
        }

        PartitionPosition toPosition() {
            return new PartitionPosition(topic, index, 0, offset, getStreamTime(), false, 0, null, snapshotEndOffset);
        }

        long getFullyReadTime(long idleAdvanceTime) {
            return plan.getSource(topic).isTable() ? Math.max(fullyReadTime, idleAdvanceTime) : MIN_TIME;
        }
    }

    /** Assigns the job's partitions round-robin, and reads each from its restored position, if it has one. */
    void assignPartitions(
            JobSpec newJob,
            List<IngestStage> readers,
            List<PartitionPosition> positions,
            List<PartitionStreamTime.State> streamTimes,
            Map<String, InMemoryBackfillCursor.State> cursorStates) {
        job = newJob;
        plan = job.plan();
        partitions.clear();
        for (String topic : plan.inputTopics()) {
            for (int index = 0; index < StageTestHarness.PARTITION_COUNT; index++) {
                partitions.add(new Partition(topic, index, readers.get(partitions.size() % readers.size())));
            }
        }
        for (int index = 0; index < positions.size(); index++) {
            PartitionPosition position = positions.get(index);
            PartitionStreamTime.State state = streamTimes.get(index);
            findPartition(position.topic(), position.partition()).ifPresent(partition -> {
                partition.offset = (int) position.nextOffset();
                partition.snapshotEndOffset = position.snapshotEndOffset();
                partition.streamTime = new PartitionStreamTime(state, () -> MAX_TIME);
            });
        }
        for (BackfillPlan backfill : BackfillPlan.listAll(job)) {
            for (OffsetRange range : backfill.backfill().ranges()) {
                findPartition(range.topic(), range.partition())
                        .filter(partition -> backfill.readsSource(plan.getSource(range.topic())))
                        .ifPresent(partition -> {
                            partition.cursors.add(new InMemoryBackfillCursor(
                                    backfill,
                                    range,
                                    cursorStates.get(InMemoryBackfillCursor.formatKey(backfill, range))));
                            partition.offset = Math.max(partition.offset, (int) range.endOffset());
                        });
            }
        }
        partitions.forEach(Partition::readToEnd);
    }

    /** Reads from each unfinished cursor as many records as {@code maxRecords} returns for it. */
    void readBackfills(IntSupplier maxRecords) {
        for (Partition partition : partitions) {
            partition.cursors.stream()
                    .filter(cursor -> !cursor.finished)
                    .forEach(cursor -> partition.readBackfill(cursor, maxRecords.getAsInt()));
        }
    }

    /** Returns all records of the job's partitions. */
    List<OffsetRange> listLogRanges() {
        return partitions.stream()
                .map(partition -> new OffsetRange(
                        partition.topic,
                        partition.index,
                        0,
                        getLog(partition.topic, partition.index).size()))
                .toList();
    }

    Map<String, InMemoryBackfillCursor.State> snapshotCursors() {
        return partitions.stream()
                .flatMap(partition -> partition.cursors.stream())
                .collect(Collectors.toMap(
                        cursor -> InMemoryBackfillCursor.formatKey(cursor.backfill, cursor.range),
                        InMemoryBackfillCursor::snapshotState));
    }

    /** Appends the record, and processes it if the job reads {@code topic}. */
    void sendRecord(String topic, int index, InputRecord record) {
        getLog(topic, index).add(record);
        findPartition(topic, index).ifPresent(Partition::readToEnd);
    }

    private List<InputRecord> getLog(String topic, int index) {
        return logs.computeIfAbsent(topic + "-" + index, name -> new ArrayList<>());
    }

    private Optional<Partition> findPartition(String topic, int index) {
        return partitions.stream()
                .filter(partition -> partition.topic.equals(topic) && partition.index == index)
                .findFirst();
    }

    ReaderProgress createProgress(IngestStage reader, long checkpointId, Predicate<String> idleTopics) {
        List<PartitionPosition> positions = new ArrayList<>();
        List<SourceProgress> sources =
                new ArrayList<>(Collections.nCopies(job.epoch().sources().size(), SourceProgress.NO_PARTITIONS));
        for (Partition partition : partitions) {
            if (partition.reader == reader) {
                positions.add(partition.toPosition());
                long idleAdvanceTime = idleTopics.test(partition.topic) ? MAX_TIME / 2 + checkpointId : MIN_TIME;
                SourceProgress progress = new SourceProgress(
                        true,
                        partition.getStreamTime(),
                        partition.offset == 0
                                ? MAX_TIME
                                : partition.streamTime.computeLiveTime(
                                        plan.getSource(partition.topic).time().idleMillis()),
                        idleAdvanceTime,
                        partition.streamTime.maxEventTime(),
                        ResumedTime.NONE,
                        partition.getFullyReadTime(idleAdvanceTime),
                        Math.max(partition.getStreamTime(), wallClockTime));
                sources.set(
                        partition.sourceIndex,
                        sources.get(partition.sourceIndex).merge(progress));
            }
        }
        return new ReaderProgress(checkpointId, positions, sources, createBackfillProgress(reader));
    }

    private List<BackfillSourceProgress> createBackfillProgress(IngestStage reader) {
        List<BackfillSourceProgress> progress = new ArrayList<>();
        for (BackfillPlan backfill : BackfillPlan.listAll(job)) {
            plan.sources().stream()
                    .filter(backfill::readsSource)
                    .forEach(source -> progress.add(BackfillSourceProgress.withoutRanges(
                            backfill.id(), plan.sources().indexOf(source), true)));
        }
        for (Partition partition : partitions) {
            if (partition.reader == reader) {
                partition.cursors.forEach(
                        cursor -> progress.add(cursor.createProgress(partition.sourceIndex, partition.isTable())));
            }
        }
        return progress;
    }

    SnapshotMetadata createMetadata(long flinkCheckpointId) {
        return new SnapshotMetadata(
                job.definitions(),
                flinkCheckpointId,
                partitions.stream().map(Partition::toPosition).toList(),
                partitions.stream()
                        .map(partition ->
                                new SnapshotMetadata.PartitionTimes(partition.topic, partition.getStreamTime()))
                        .toList());
    }

    /** Returns the states in the order of the positions in {@link #createMetadata}. */
    List<PartitionStreamTime.State> snapshotStreamTimes() {
        return partitions.stream()
                .map(partition -> partition.streamTime.snapshotState())
                .toList();
    }
}
