package io.eventd.kafka.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.plan.PlanProgress;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.TableNode;
import io.eventd.kafka.status.PipelineStatus.PartitionStatus;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What prevents a watermark from advancing.
 *
 * @param source the name of the source, if the cause is one of its topics or partitions, or its table
 * @param partition set only for {@link Cause#PARTITION}
 */
public record WatermarkBlocker(
        @JsonProperty("cause") Cause cause,
        @JsonProperty("source") @Nullable String source,
        @JsonProperty("partition") @Nullable PartitionStatus partition) {
    private static final long MIN_SILENCE_MILLIS = 3000;

    public enum Cause {
        AGGREGATOR,
        MISSING_TOPIC,
        NO_EVENTS,
        PARTITION,
        /** No partition has lag or a recent event, so none is to blame. They are not idle yet. */
        SILENT_INPUT,
        /** A table's snapshot is still being read. */
        TABLE_SNAPSHOT,
        /** A lookup's table is not known to be complete for the time of the next rows. */
        TABLE,
        WALL_CLOCK
    }

    /** Finds what holds back the watermark of {@code node}. */
    static WatermarkBlocker find(PipelineStatus status, StreamNode node, PlanProgress progress) {
        if (node.depth() == 0) {
            return find(status, selectSources(status, node.sources()));
        }
        StreamNode limitingNode = progress.findLimitingNode(node);
        WatermarkBlocker blocker = find(status, selectSources(status, limitingNode.sources()));
        if (blocker.cause == Cause.AGGREGATOR || blocker.cause == Cause.MISSING_TOPIC) {
            return blocker;
        }
        if (limitingNode instanceof TableNode table) {
            Cause cause = progress.isSnapshotRead(table) ? Cause.TABLE : Cause.TABLE_SNAPSHOT;
            return new WatermarkBlocker(cause, table.source().name(), null);
        }
        // An idle source follows the other sources of its join or union.
        List<SourceNode> followedSources = node.sources().stream()
                .filter(source -> !source.isTable() || source.equals(limitingNode))
                .toList();
        return blocker.cause == Cause.PARTITION || blocker.cause == Cause.SILENT_INPUT
                ? blocker
                : find(status, selectSources(status, followedSources));
    }

    private static List<SourceStatus> selectSources(PipelineStatus status, List<SourceNode> nodes) {
        return status.sources().stream()
                .filter(source -> nodes.stream().anyMatch(node -> node.name().equals(source.name())))
                .toList();
    }

    /** Finds what holds back the minimum watermark of {@code sources}. An empty list stands for all partitions. */
    public static WatermarkBlocker find(PipelineStatus status, List<SourceStatus> sources) {
        if (!status.hasRecentCheckpoint()) {
            return new WatermarkBlocker(Cause.AGGREGATOR, null, null);
        }
        for (SourceStatus source : sources) {
            if (source.streamTime() == null
                    && !status.partitions().stream()
                            .map(PartitionStatus::topic)
                            .toList()
                            .containsAll(source.topics())) {
                return new WatermarkBlocker(Cause.MISSING_TOPIC, source.name(), null);
            }
        }
        List<PartitionStatus> partitions = status.partitions().stream()
                .filter(partition ->
                        sources.isEmpty() || findSource(sources, partition).isPresent())
                .toList();
        boolean anyRecordRead = status.counters().recordsRead() > 0;
        if (partitions.stream()
                .allMatch(partition -> partition.lag() == 0
                        && (!anyRecordRead || (partition.idle() && partition.streamTime() == null)))) {
            return new WatermarkBlocker(Cause.NO_EVENTS, null, null);
        }
        if (partitions.stream().anyMatch(partition -> !partition.idle())
                && partitions.stream().allMatch(partition -> isSilent(partition, status))) {
            return new WatermarkBlocker(
                    Cause.SILENT_INPUT, sources.size() == 1 ? sources.getFirst().name() : null, null);
        }
        return partitions.stream()
                .filter(partition -> !partition.idle())
                .min(Comparator.comparingLong(
                        partition -> Objects.requireNonNullElse(partition.streamTime(), CheckpointProgress.MIN_TIME)
                                - findSource(sources, partition)
                                        .map(SourceStatus::outOfOrderMillis)
                                        .orElse(0L)))
                .map(slowest -> new WatermarkBlocker(
                        Cause.PARTITION,
                        findSource(sources, slowest).map(SourceStatus::name).orElse(null),
                        slowest))
                .orElse(new WatermarkBlocker(Cause.WALL_CLOCK, null, null));
    }

    private static boolean isSilent(PartitionStatus partition, PipelineStatus status) {
        return partition.lag() == 0
                && Objects.requireNonNullElse(partition.streamTime(), CheckpointProgress.MIN_TIME)
                        < status.observedAt() - MIN_SILENCE_MILLIS;
    }

    /** Returns a noun phrase for what the watermark waits for. */
    public String describeSubject() {
        return switch (cause) {
            case AGGREGATOR -> "the aggregator";
            case MISSING_TOPIC -> "a topic of " + source;
            case NO_EVENTS -> "the first event";
            case PARTITION -> Objects.requireNonNull(partition).formatName();
            case SILENT_INPUT -> "new events on any partition";
            case TABLE_SNAPSHOT -> "the snapshot of " + source;
            case TABLE -> "the table " + source;
            case WALL_CLOCK -> "the wall clock";
        };
    }

    private static Optional<SourceStatus> findSource(List<SourceStatus> sources, PartitionStatus partition) {
        return sources.stream().filter(source -> source.contains(partition)).findFirst();
    }
}
