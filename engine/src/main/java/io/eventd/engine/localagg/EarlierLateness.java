package io.eventd.engine.localagg;

import io.eventd.core.event.Event;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceLateness;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The lateness rules of an earlier epoch. A row that has waited in a lookup across an upgrade is judged by those of the
 * epoch that read it, because by them its source has decided whether to write a dead letter.
 */
public final class EarlierLateness {
    private final DefinitionEpoch epoch;
    private final @Nullable EarlierLateness previous;

    /** The start offsets of the next epoch, by topic and partition. */
    private final Map<String, long[]> endOffsets = new HashMap<>();

    private final Map<String, MetricVersion> versionsByName = new HashMap<>();
    private final Map<String, SourceLateness> latenessByTopic = new HashMap<>();

    private EarlierLateness(List<DefinitionEpoch> epochs, DefinitionEpoch epoch, DefinitionEpoch nextEpoch) {
        this.epoch = epoch;
        previous = findBefore(epochs, epoch);
        for (CheckpointProgress.PartitionPosition position : nextEpoch.startPositions()) {
            long[] offsets = endOffsets.getOrDefault(position.topic(), new long[0]);
            offsets = Arrays.copyOf(offsets, Math.max(offsets.length, position.partition() + 1));
            offsets[position.partition()] = position.nextOffset();
            endOffsets.put(position.topic(), offsets);
        }
        epoch.currentMetricVersions()
                .forEach(version -> versionsByName.put(version.metric().name(), version));
    }

    /** Returns the rules of the one of {@code epochs} whose state {@code nextEpoch} restored, or null if there is none. */
    public static @Nullable EarlierLateness findBefore(List<DefinitionEpoch> epochs, DefinitionEpoch nextEpoch) {
        return epochs.reversed().stream()
                .filter(earlier -> earlier.firstCheckpointId() <= nextEpoch.restoredCheckpointId())
                .findFirst()
                .map(earlier -> new EarlierLateness(epochs, earlier, nextEpoch))
                .orElse(null);
    }

    /** Returns the rules of this or an earlier epoch that read the event of {@code row}, or null if a later one did. */
    public @Nullable EarlierLateness findReadingEpoch(Event row) {
        long[] offsets = endOffsets.get(row.topic);
        if (offsets == null || row.partition >= offsets.length || row.offset >= offsets[row.partition]) {
            return null;
        }
        EarlierLateness earlier = previous == null ? null : previous.findReadingEpoch(row);
        return earlier == null ? this : earlier;
    }

    /** Returns the version that {@code current} had in this epoch. */
    MetricVersion getMetricVersion(MetricVersion current) {
        return versionsByName.getOrDefault(current.metric().name(), current);
    }

    boolean isLateForOrdering(Event row, long partitionWatermark) {
        SourceLateness lateness = latenessByTopic.computeIfAbsent(row.topic, topic -> {
            PipelinePlan plan = PipelinePlan.of(epoch);
            return SourceLateness.of(plan, plan.getSource(topic));
        });
        return row.eventTime <= lateness.computeFinalTime(partitionWatermark);
    }
}
