package io.eventd.engine.watermark;

import io.eventd.core.config.Metric;
import io.eventd.core.plan.DedupeNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;

/** How far an event must be behind its partition's stream time to be late for every window and for dedupe. */
public final class LatenessHorizon {
    private LatenessHorizon() {}

    public static long computeMillis(PipelinePlan plan, SourceNode source) {
        long maxLatenessMillis = source.time().latenessMillis();
        long maxLengthMillis =
                plan.findDedupe(source).map(DedupeNode::withinMillis).orElse(0L);
        for (Metric metric : plan.findMetrics(source)) {
            maxLatenessMillis = Math.max(maxLatenessMillis, metric.latenessMillis());
            maxLengthMillis = Math.max(maxLengthMillis, metric.window().getMaxLengthMillis());
        }
        return source.time().outOfOrderMillis() + maxLatenessMillis + maxLengthMillis;
    }
}
