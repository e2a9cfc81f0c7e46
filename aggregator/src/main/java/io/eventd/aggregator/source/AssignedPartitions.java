package io.eventd.aggregator.source;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.journal.StreamTimeAdjustmentBatch;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;
import io.eventd.engine.InputMode;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.watermark.BackfillSourceProgress;
import io.eventd.engine.watermark.ReaderProgress;
import io.eventd.engine.watermark.SourceGroup;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The partitions of one source reader, by source. */
public final class AssignedPartitions implements SourceElement {
    private final List<SourcePartitions> sources;
    private final List<SourceGroup> groups;
    private final PipelinePlan plan;
    private final List<BackfillPlan> backfills;
    private final LongSupplier wallClock;
    private final Map<String, PartitionSplitState> partitions = new LinkedHashMap<>();

    AssignedPartitions(PipelinePlan plan, List<BackfillPlan> backfills, InputMode mode, LongSupplier wallClock) {
        this.plan = plan;
        this.backfills = backfills;
        this.wallClock = wallClock;
        sources = IntStream.range(0, plan.sources().size())
                .mapToObj(sourceIndex ->
                        new SourcePartitions(sourceIndex, plan.sources().get(sourceIndex), mode, wallClock))
                .toList();
        groups = SourceGroup.listAll(plan);
    }

    /** Returns false, and drops the split, if an upgrade has removed its source. */
    boolean addSplit(PartitionSplit split) {
        for (SourcePartitions source : sources) {
            if (source.topics().contains(split.topic())) {
                PartitionSplitState partition = source.addSplit(split);
                partitions.put(split.splitId(), partition);
                addBackfillCursors(split, partition);
                return true;
            }
        }
        return false;
    }

    /** The split loses the position of a backfill that no metric version has any more. */
    private void addBackfillCursors(PartitionSplit split, PartitionSplitState partition) {
        SourceNode source = plan.sources().get(partition.sourceIndex());
        for (BackfillPlan backfill : backfills) {
            BackfillPosition restored = split.backfills().stream()
                    .filter(position -> position.backfillId() == backfill.id())
                    .findFirst()
                    .orElse(null);
            backfill.findRange(split.topic(), split.partition())
                    .filter(range -> backfill.readsSource(source))
                    .ifPresent(range -> partition.addBackfillCursor(
                            new BackfillCursor(backfill, range, restored, partition, source.isTable(), wallClock)));
        }
    }

    List<SourcePartitions> listSources() {
        return sources;
    }

    PartitionSplitState getPartition(String splitId) {
        return Objects.requireNonNull(partitions.get(splitId), splitId);
    }

    Collection<PartitionSplitState> listPartitions() {
        return partitions.values();
    }

    StreamTimesBySource summarizeStreamTimes() {
        return new StreamTimesBySource(sources.stream()
                .collect(Collectors.toMap(SourcePartitions::sourceIndex, SourcePartitions::summarizeStreamTimes)));
    }

    /**
     * Returns the stream time for the idle partitions of a source. They follow whichever of its groups is furthest
     * ahead, so that the backlog of one union delays no other metric of the source.
     */
    long findTimeForIdlePartitions(int sourceIndex, StreamTimesBySource streamTimes) {
        return groups.stream()
                .map(SourceGroup::sourceIndexes)
                .filter(members -> members.contains(sourceIndex))
                .mapToLong(members -> streamTimes.summarize(members).getTimeForIdlePartition())
                .max()
                .orElseThrow();
    }

    boolean allHaveLag() {
        return sources.stream().allMatch(SourcePartitions::allHaveLag);
    }

    public ReaderProgress createProgress(long checkpointId) {
        return new ReaderProgress(
                checkpointId,
                sources.stream().flatMap(SourcePartitions::listPositions).toList(),
                sources.stream().map(SourcePartitions::createProgress).toList(),
                backfills.stream()
                        .flatMap(backfill -> sources.stream()
                                .filter(source ->
                                        backfill.readsSource(plan.sources().get(source.sourceIndex())))
                                .map(source -> createBackfillProgress(backfill.id(), source)))
                        .toList());
    }

    /** The new results must not lack the records that arrived while the job was stopped, or those of a new source. */
    private static BackfillSourceProgress createBackfillProgress(long backfillId, SourcePartitions source) {
        boolean liveInputCaughtUp =
                source.listPartitions().stream().allMatch(partition -> partition.getFullyReadTime() > MIN_TIME);
        return source.listPartitions().stream()
                .flatMap(PartitionSplitState::streamBackfillCursors)
                .filter(cursor -> cursor.backfillId() == backfillId)
                .map(BackfillCursor::createProgress)
                .reduce(
                        BackfillSourceProgress.withoutRanges(backfillId, source.sourceIndex(), liveInputCaughtUp),
                        BackfillSourceProgress::merge);
    }

    public List<StreamTimeAdjustmentBatch> drainAdjustments() {
        return listPartitions().stream()
                .flatMap(partition -> partition.streamTime().drainAdjustments().stream())
                .toList();
    }
}
