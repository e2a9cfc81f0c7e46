package io.eventd.engine.watermark;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.journal.InputProgress;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Combines the {@link BackfillSourceProgress} of all source readers. A backfill that has been read stays read. */
public final class BackfillTracker {
    private final Set<Long> readIds;

    /** By backfill id and source index, as of the last barrier. */
    private final Map<Long, Map<Integer, BackfillSourceProgress>> progressById = new HashMap<>();

    private List<SourceProgress> liveSources = List.of();

    BackfillTracker(Set<Long> restoredReadIds) {
        readIds = new HashSet<>(restoredReadIds);
    }

    /** @param sources the merged progress of live input, by source index */
    void combineProgress(List<ReaderProgress> readers, List<SourceProgress> sources) {
        liveSources = sources;
        progressById.clear();
        for (ReaderProgress reader : readers) {
            for (BackfillSourceProgress progress : reader.backfills()) {
                progressById
                        .computeIfAbsent(progress.backfillId(), id -> new TreeMap<>())
                        .merge(progress.sourceIndex(), progress, BackfillSourceProgress::merge);
            }
        }
        readIds.retainAll(progressById.keySet());
        progressById.forEach((backfillId, progressBySource) -> {
            if (progressBySource.values().stream().allMatch(this::isSourceRead)) {
                readIds.add(backfillId);
            }
        });
    }

    private boolean isSourceRead(BackfillSourceProgress progress) {
        SourceProgress live = liveSources.get(progress.sourceIndex());
        return progress.read()
                && live.hasPartitions()
                && (live.streamTime() >= progress.minLiveStreamTime() || live.idleAdvanceTime() > MIN_TIME);
    }

    /** Returns true if every record of the backfill precedes the current barrier. */
    public boolean isRead(long backfillId) {
        return readIds.contains(backfillId);
    }

    /** Returns the state that a stage must store. */
    public Set<Long> getReadIds() {
        return Set.copyOf(readIds);
    }

    /**
     * Returns the progress of each source for the keyed operators of an unread backfill. A source that it is still reading
     * has the backfill's stream time, is never idle and, if it is a table, is incomplete.
     *
     * @param liveInputs by source index
     */
    public List<InputProgress> limitInputs(long backfillId, List<InputProgress> liveInputs) {
        Map<Integer, BackfillSourceProgress> progressBySource = progressById.getOrDefault(backfillId, Map.of());
        return IntStream.range(0, liveInputs.size())
                .mapToObj(sourceIndex -> {
                    InputProgress live = liveInputs.get(sourceIndex);
                    BackfillSourceProgress progress = progressBySource.get(sourceIndex);
                    if (progress != null && isSourceRead(progress)) {
                        return live;
                    }
                    long streamTime = progress == null ? MIN_TIME : Math.min(progress.streamTime(), live.streamTime());
                    return new InputProgress(live.topics(), streamTime, null);
                })
                .toList();
    }

    /** Reports a backfill that has been read as publishing, because only the outbox stage knows the later phases. */
    public BackfillProgress createProgress(long backfillId) {
        Collection<BackfillSourceProgress> sources =
                progressById.getOrDefault(backfillId, Map.of()).values();
        BackfillProgress.Phase phase =
                isRead(backfillId) ? BackfillProgress.Phase.PUBLISHING : BackfillProgress.Phase.READING;
        return new BackfillProgress(
                backfillId,
                sources.stream().anyMatch(BackfillSourceProgress::failed) ? BackfillProgress.Phase.FAILED : phase,
                sources.stream()
                        .flatMap(source -> source.unreadRanges().stream())
                        .toList());
    }
}
