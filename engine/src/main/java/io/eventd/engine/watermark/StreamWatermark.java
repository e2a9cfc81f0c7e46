package io.eventd.engine.watermark;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** The watermark of a metric that reads sources through stateless steps only. */
public final class StreamWatermark implements MetricWatermark {
    private final List<SourceNode> allSources;
    private final List<Integer> sourceIndexes;
    private final int groupIndex;
    private final long maxOutOfOrderMillis;

    public StreamWatermark(PipelinePlan plan, StreamNode stream) {
        SourceGroup group = SourceGroup.of(plan, stream);
        allSources = plan.sources();
        sourceIndexes = group.sourceIndexes();
        groupIndex = SourceGroup.listAll(plan).indexOf(group);
        maxOutOfOrderMillis = sourceIndexes.stream()
                .mapToLong(this::getOutOfOrderMillis)
                .max()
                .orElseThrow();
    }

    /**
     * Returns the minimum watermark of the stream's sources. While all of them are idle at once they count as one input,
     * so that an empty source holds back no window.
     */
    @Override
    public long computeWatermark(List<InputProgress> inputs, LongUnaryOperator lastWindowEnd) {
        long minWatermark = Long.MAX_VALUE;
        for (int sourceIndex : sourceIndexes) {
            long outOfOrderMillis = getOutOfOrderMillis(sourceIndex);
            minWatermark = Math.min(
                    minWatermark, computeInputWatermark(inputs.get(sourceIndex), outOfOrderMillis, lastWindowEnd));
        }
        return Math.max(
                minWatermark, computeInputWatermark(inputs.get(groupIndex), maxOutOfOrderMillis, lastWindowEnd));
    }

    /** Returns the watermark that the stream's {@link SourceProgress#liveTime} would give. */
    @Override
    public long computeLiveWatermark(WatermarkCombiner combiner) {
        return combiner.getLiveTime(groupIndex) - maxOutOfOrderMillis;
    }

    @Override
    public long computeLatenessCutoff(List<InputProgress> inputs, MetricVersion version) {
        return sourceIndexes.stream()
                .mapToLong(sourceIndex -> version.computeLatenessCutoff(
                        inputs.get(sourceIndex).streamTime(), getOutOfOrderMillis(sourceIndex)))
                .min()
                .orElseThrow();
    }

    private long getOutOfOrderMillis(int sourceIndex) {
        return allSources.get(sourceIndex).time().outOfOrderMillis();
    }

    /**
     * Returns the stream time minus {@code outOfOrderMillis}. While the input is idle it follows the wall clock, but only
     * to the end of the last window that has events, so that old events loaded after an idle period do not each publish
     * a correction.
     */
    private static long computeInputWatermark(
            InputProgress input, long outOfOrderMillis, LongUnaryOperator lastWindowEnd) {
        long watermark = input.streamTime() - outOfOrderMillis;
        CheckpointProgress.IdleAdvance idleAdvance = input.idleAdvance();
        return idleAdvance == null
                ? watermark
                : Math.max(
                        watermark,
                        Math.min(
                                idleAdvance.wallClock() - outOfOrderMillis,
                                lastWindowEnd.applyAsLong(idleAdvance.maxEventTime())));
    }
}
