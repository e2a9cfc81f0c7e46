package io.eventd.engine.watermark;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;
import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.journal.InputProgress;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.StreamNode;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * The time as of which a trailing window is computed: the least {@link SourceProgress#currentTime} of its sources, or
 * the greatest event time at the end of bounded input. It never decreases. No event is late and no window closes, so
 * it stands for each time of a {@link MetricWatermark}.
 */
public final class TrailingTime implements MetricWatermark {
    private final WatermarkCombiner combiner;
    private final List<Integer> sourceIndexes;
    private final List<Integer> rowSourceIndexes;
    private final long restoredTime;

    public TrailingTime(PipelinePlan plan, StreamNode input, WatermarkCombiner combiner, long restoredTime) {
        this.combiner = combiner;
        this.restoredTime = restoredTime;
        sourceIndexes = input.sources().stream().map(plan.sources()::indexOf).toList();
        rowSourceIndexes =
                input.rowSources().stream().map(plan.sources()::indexOf).toList();
    }

    @Override
    public long computeWatermark(List<InputProgress> inputs, LongUnaryOperator lastWindowEnd) {
        return computeTime();
    }

    @Override
    public long computeLiveWatermark(WatermarkCombiner sameCombiner) {
        return computeTime();
    }

    @Override
    public long computeLatenessCutoff(List<InputProgress> inputs, MetricVersion version) {
        return computeTime();
    }

    private long computeTime() {
        long time = sourceIndexes.stream().mapToLong(combiner::getCurrentTime).reduce(MAX_TIME, Math::min);
        if (time == MAX_TIME) {
            time = rowSourceIndexes.stream()
                    .mapToLong(combiner::getMaxEventTime)
                    .reduce(MIN_TIME, Math::max);
        }
        return Math.max(restoredTime, time);
    }
}
