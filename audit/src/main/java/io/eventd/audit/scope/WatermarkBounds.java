package io.eventd.audit.scope;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.InputProgress;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Bounds on the watermark of one metric. The exact value is unknown after an upgrade: closed windows stay closed when
 * {@code out-of-order} is increased, and the journal does not keep the idle advances of past epochs.
 */
public final class WatermarkBounds {
    private final MetricVersionHistory history;
    private final NodeWatermarks nodeWatermarks;
    private final List<SourceDelay> lastDelays;
    private final List<SourceDelay> minDelays;
    private final List<String> topics;
    private long pastEpochsWatermark = Long.MIN_VALUE;
    private @Nullable CheckpointProgress cachedProgress;
    private long cachedUpperBound;

    private record SourceDelay(List<String> topics, long outOfOrderMillis) {}

    public WatermarkBounds(MetricVersionHistory history, MetricVersionIndex histories) {
        List<DefinitionEpoch> epochs = histories.epochs();
        this.nodeWatermarks = histories.watermarks();
        this.history = history;
        this.lastDelays = listDelays(
                source -> getOutOfOrderMillis(source, history.versions().lastKey()));
        this.minDelays = listDelays(source -> history.versions().keySet().stream()
                .mapToLong(epoch -> getOutOfOrderMillis(source, epoch))
                .min()
                .orElseThrow());
        this.topics = history.listTopics();
        for (int epoch : history.versions().headMap(epochs.size() - 1).keySet()) {
            long watermark = history.sources().stream()
                    .mapToLong(source -> computeFinalWatermark(source.getConfig(epoch), epochs.get(epoch + 1)))
                    .min()
                    .orElse(Long.MIN_VALUE);
            pastEpochsWatermark = Math.max(pastEpochsWatermark, watermark);
        }
    }

    /** Windows that end at or before the returned time are closed at the audited checkpoint. */
    public long getLowerBound(CheckpointProgress progress) {
        if (history.input().depth() > 0) {
            return history.isStopped()
                    ? Long.MIN_VALUE
                    : computeAfterOperators(progress).min();
        }
        return history.isStopped()
                ? pastEpochsWatermark
                : Math.max(pastEpochsWatermark, computeWatermark(progress, lastDelays));
    }

    /** Windows that end after the returned time were open at the checkpoint of {@code progress}. */
    public long getUpperBound(CheckpointProgress progress) {
        // Consecutive results mostly come from one checkpoint.
        if (!progress.equals(cachedProgress)) {
            cachedUpperBound = computeUpperBound(progress);
            cachedProgress = progress;
        }
        return cachedUpperBound;
    }

    private long computeUpperBound(CheckpointProgress progress) {
        // The journal forgets the idle advance of a set of sources once no metric reads that set.
        boolean forgotten = history.isStopped()
                && history.sources().size() > 1
                && progress.inputs().stream()
                        .noneMatch(input -> Set.copyOf(input.topics()).equals(Set.copyOf(topics)));
        if (forgotten || history.readsRemovedSource()) {
            return Long.MAX_VALUE;
        }
        return history.input().depth() > 0
                ? computeAfterOperators(progress).max()
                : computeWatermark(progress, minDelays);
    }

    private WatermarkRange computeAfterOperators(CheckpointProgress progress) {
        return nodeWatermarks.computeMetricWatermark(history.input(), progress.inputs(), this::findLastWindowEnd);
    }

    private long findLastWindowEnd(long time) {
        ReferenceWindowAssigner assigner = history.assigner();
        return assigner == null
                ? time + history.gapMillis()
                : assigner.getWindowEnd(assigner.findLastWindowIndex(time));
    }

    private List<SourceDelay> listDelays(ToLongFunction<SourceHistory> outOfOrderMillis) {
        return history.sources().stream()
                .map(source -> new SourceDelay(source.topics(), outOfOrderMillis.applyAsLong(source)))
                .toList();
    }

    /** The slowest source decides, unless all of them were idle at once. */
    private long computeWatermark(CheckpointProgress progress, List<SourceDelay> delays) {
        long minWatermark = Long.MAX_VALUE;
        long maxDelayMillis = 0;
        for (SourceDelay delay : delays) {
            minWatermark = Math.min(
                    minWatermark, computeWatermark(progress.getInput(delay.topics()), delay.outOfOrderMillis()));
            maxDelayMillis = Math.max(maxDelayMillis, delay.outOfOrderMillis());
        }
        return Math.max(minWatermark, computeWatermark(progress.getInput(topics), maxDelayMillis));
    }

    private long computeWatermark(InputProgress input, long delayMillis) {
        long watermark = input.streamTime() - delayMillis;
        CheckpointProgress.IdleAdvance idleAdvance = input.idleAdvance();
        if (idleAdvance == null) {
            return watermark;
        }
        long lastWindowEnd = findLastWindowEnd(idleAdvance.maxEventTime());
        return Math.max(watermark, Math.min(idleAdvance.wallClock() - delayMillis, lastWindowEnd));
    }

    private static long computeFinalWatermark(SourceConfig source, DefinitionEpoch nextEpoch) {
        long streamTime = nextEpoch.startPositions().stream()
                .filter(position -> source.topics().contains(position.topic()))
                .mapToLong(CheckpointProgress.PartitionPosition::streamTime)
                .min()
                .orElse(CheckpointProgress.MIN_TIME);
        return streamTime - source.time().outOfOrderMillis();
    }

    private static long getOutOfOrderMillis(SourceHistory source, int epochIndex) {
        return source.getConfig(epochIndex).time().outOfOrderMillis();
    }
}
