package io.eventd.engine.watermark;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.PlanProgress;
import io.eventd.core.plan.StreamNode;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** The watermark of a metric whose {@code input} is downstream of a keyed operator. */
record KeyedStreamWatermark(DefinitionEpoch epoch, PipelinePlan plan, StreamNode input) implements MetricWatermark {
    @Override
    public long computeWatermark(List<InputProgress> inputs, LongUnaryOperator lastWindowEnd) {
        return new PlanProgress(epoch, plan, inputs).computeMetricWatermark(input, lastWindowEnd);
    }

    /** Keyed operators emit rows by their watermark, so the live window follows it too. */
    @Override
    public long computeLiveWatermark(WatermarkCombiner combiner) {
        return MIN_TIME;
    }

    @Override
    public long computeLatenessCutoff(List<InputProgress> inputs, MetricVersion version) {
        return new PlanProgress(epoch, plan, inputs).computeLatenessCutoff(input, version);
    }
}
