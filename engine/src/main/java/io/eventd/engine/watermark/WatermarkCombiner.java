package io.eventd.engine.watermark;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;
import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.Limits;
import io.eventd.core.journal.CheckpointProgress.IdleAdvance;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.plan.PipelinePlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Combines the {@link ReaderProgress} of all source readers into one {@link InputProgress} for each {@link SourceGroup},
 * as Flink takes the minimum watermark of its inputs. Progress is broadcast, so all subtasks agree at each completed
 * checkpoint, even one that missed the barrier of an aborted checkpoint.
 */
public final class WatermarkCombiner {
    private final NavigableMap<Long, List<ReaderProgress>> progressByCheckpoint = new TreeMap<>();
    private final int firstKeyGroup;
    private final BackfillTracker backfills;
    private final List<SourceGroup> groups;
    private final List<InputProgress> inputs = new ArrayList<>();

    /** Indexed like {@code groups}. Not checkpointed, because the window cursors keep its effect. */
    private final long[] liveTimes;

    // Indexed by source. Not checkpointed, because each trailing window stores its time.
    private final long[] currentTimes;
    private final long[] maxEventTimes;

    private long checkpointId = -1;
    private List<PartitionPosition> partitions = List.of();

    /**
     * @param firstKeyGroup that of the subtask
     * @param restoredInputs may be those of an earlier plan
     * @param restoredReadBackfillIds see {@link BackfillTracker#getReadIds}
     */
    public WatermarkCombiner(
            PipelinePlan plan,
            int firstKeyGroup,
            List<InputProgress> restoredInputs,
            Set<Long> restoredReadBackfillIds) {
        this.firstKeyGroup = firstKeyGroup;
        backfills = new BackfillTracker(restoredReadBackfillIds);
        groups = SourceGroup.listAll(plan);
        liveTimes = new long[groups.size()];
        Arrays.fill(liveTimes, MIN_TIME);
        currentTimes = new long[plan.sources().size()];
        Arrays.fill(currentTimes, MIN_TIME);
        maxEventTimes = currentTimes.clone();
        for (SourceGroup group : groups) {
            InputProgress restored = InputProgress.select(restoredInputs, group.topics());
            if (group.isUnion()) {
                // A member that an upgrade has added has no stream time, and has never been idle.
                long streamTime = findMinStreamTime(group);
                boolean unchanged = streamTime > MIN_TIME
                        || restoredInputs.stream()
                                .anyMatch(input -> input.topics().equals(group.topics()));
                restored = new InputProgress(group.topics(), streamTime, unchanged ? restored.idleAdvance() : null);
            }
            inputs.add(restored);
        }
    }

    /** A reader sends a copy of each report to every key group, so only the copy for the subtask's first one counts. */
    public void addReport(int keyGroup, Supplier<ProgressReport> reportParser) {
        if (keyGroup != firstKeyGroup) {
            return;
        }
        ProgressReport report = reportParser.get();
        long reportedCheckpointId = report.progress().checkpointId();
        List<ReaderProgress> readers =
                progressByCheckpoint.computeIfAbsent(reportedCheckpointId, id -> new ArrayList<>());
        readers.add(report.progress());
        if (readers.size() == report.readerCount()) {
            combineProgress(readers);
            progressByCheckpoint.headMap(reportedCheckpointId, true).clear();
        }
    }

    private void combineProgress(List<ReaderProgress> readers) {
        List<SourceProgress> sources = IntStream.range(
                        0, readers.getFirst().sources().size())
                .mapToObj(sourceIndex -> mergeReaders(readers, sourceIndex))
                .toList();
        if (sources.stream().noneMatch(SourceProgress::hasPartitions)) {
            return;
        }
        Arrays.setAll(
                currentTimes,
                index -> Math.max(currentTimes[index], sources.get(index).currentTime()));
        Arrays.setAll(maxEventTimes, index -> sources.get(index).maxEventTime());
        for (int groupIndex = 0; groupIndex < groups.size(); groupIndex++) {
            SourceGroup group = groups.get(groupIndex);
            InputProgress previous = inputs.get(groupIndex);
            SourceProgress progress = group.sourceIndexes().stream()
                    .map(sources::get)
                    .reduce(SourceProgress.NO_PARTITIONS, SourceProgress::merge);
            if (progress.liveTime() < MAX_TIME) {
                liveTimes[groupIndex] = Math.max(liveTimes[groupIndex], progress.liveTime());
            }
            long streamTime =
                    group.isUnion() ? findMinStreamTime(group) : Math.max(previous.streamTime(), progress.streamTime());
            long fullyReadTime = Math.max(previous.getFullyReadTime(), progress.fullyReadTime());
            inputs.set(
                    groupIndex,
                    new InputProgress(
                            group.topics(),
                            streamTime,
                            computeIdleAdvance(previous.idleAdvance(), progress),
                            fullyReadTime > MIN_TIME ? fullyReadTime : null));
        }
        backfills.combineProgress(readers, sources);
        checkpointId = readers.getFirst().checkpointId();
        partitions = readers.stream()
                .flatMap(progress -> progress.partitions().stream())
                .sorted(Comparator.comparing(PartitionPosition::topic).thenComparingInt(PartitionPosition::partition))
                .toList();
    }

    private static SourceProgress mergeReaders(List<ReaderProgress> readers, int sourceIndex) {
        SourceProgress merged = readers.stream()
                .map(reader -> reader.sources().get(sourceIndex))
                .reduce(SourceProgress.NO_PARTITIONS, SourceProgress::merge);
        return merged.hasPartitions() ? merged : SourceProgress.UNDISCOVERED;
    }

    private long findMinStreamTime(SourceGroup union) {
        return union.sourceIndexes().stream()
                .mapToLong(sourceIndex -> inputs.get(sourceIndex).streamTime())
                .min()
                .orElseThrow();
    }

    /** The input advances while all its partitions are idle, or when it has just {@link ResumedTime resumed}. */
    private static @Nullable IdleAdvance computeIdleAdvance(@Nullable IdleAdvance previous, SourceProgress progress) {
        if (progress.idleAdvanceTime() > MIN_TIME && progress.maxEventTime() > MIN_TIME) {
            return raiseIdleAdvance(previous, progress.idleAdvanceTime(), progress.maxEventTime());
        }
        long closingTime = progress.resumedTime().getClosingTime();
        return closingTime > progress.streamTime() + Limits.MAX_TIME_STEP_MILLIS
                ? raiseIdleAdvance(previous, closingTime, Math.min(closingTime, progress.maxEventTime()))
                : previous;
    }

    private static IdleAdvance raiseIdleAdvance(@Nullable IdleAdvance previous, long wallClock, long maxEventTime) {
        return previous == null
                ? new IdleAdvance(wallClock, maxEventTime)
                : new IdleAdvance(
                        Math.max(wallClock, previous.wallClock()), Math.max(maxEventTime, previous.maxEventTime()));
    }

    /** Returns the progress of each group of {@link SourceGroup#listAll}. A source's index is also that of its group. */
    public List<InputProgress> getInputs() {
        return List.copyOf(inputs);
    }

    public BackfillTracker backfills() {
        return backfills;
    }

    /** Returns the greatest {@link SourceProgress#liveTime} that a group has had. */
    long getLiveTime(int groupIndex) {
        return liveTimes[groupIndex];
    }

    /** Returns the greatest {@link SourceProgress#currentTime} that a source has had. */
    long getCurrentTime(int sourceIndex) {
        return currentTimes[sourceIndex];
    }

    long getMaxEventTime(int sourceIndex) {
        return maxEventTimes[sourceIndex];
    }

    /** Returns the last checkpoint for which all readers reported progress. */
    public long checkpointId() {
        return checkpointId;
    }

    /** Returns an empty list in every subtask but the one that owns key group 0. */
    public List<PartitionPosition> partitions() {
        return partitions;
    }
}
