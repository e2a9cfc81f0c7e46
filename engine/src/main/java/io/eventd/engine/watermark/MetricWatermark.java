package io.eventd.engine.watermark;

import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.StreamNode;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Computes the times by which one metric closes and drops its windows, from {@link WatermarkCombiner#getInputs}. */
public sealed interface MetricWatermark permits StreamWatermark, KeyedStreamWatermark, TrailingTime {
    static MetricWatermark of(DefinitionEpoch epoch, PipelinePlan plan, StreamNode input) {
        return input.depth() == 0 ? new StreamWatermark(plan, input) : new KeyedStreamWatermark(epoch, plan, input);
    }

    /** Returns the watermark. {@code lastWindowEnd} maps an event time to the end of the last window that contains it. */
    long computeWatermark(List<InputProgress> inputs, LongUnaryOperator lastWindowEnd);

    /** Returns a time that selects the live sliding window if it is after the watermark. */
    long computeLiveWatermark(WatermarkCombiner combiner);

    /** Returns the time up to which nothing can still correct the windows of {@code version}. */
    long computeLatenessCutoff(List<InputProgress> inputs, MetricVersion version);
}
