package io.eventd.engine.localagg;

import io.eventd.core.config.Metric;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import io.eventd.engine.backfill.BackfillPlan;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one subtask needs to process the live events of one source, or those of one backfill.
 *
 * @param backfill null for live events
 * @param compiled has only the consumers of these events
 */
public record SourceContext(
        JobSpec job,
        SourceNode source,
        @Nullable BackfillPlan backfill,
        CompiledSource compiled,
        EventDecoder decoder,
        EventOutcomeRecorder outcomeRecorder,
        Consumer<byte[]> downstream) {

    public static SourceContext create(
            JobSpec job,
            SourceNode source,
            @Nullable BackfillPlan backfill,
            EventDecoderFactory decoderFactory,
            Consumer<byte[]> downstream) {
        PipelinePlan plan = job.plan();
        Predicate<String> includesMetric = name -> backfill == null || backfill.feedsMetric(name);
        CompiledSource compiled = new CompiledSource(plan, job.rowLayouts(), source, includesMetric);
        EventDecoder decoder = decoderFactory.createDecoder(compiled, backfill == null ? null : backfill.backfill());
        EventOutcomeRecorder outcomeRecorder = new EventOutcomeRecorder(
                plan.findMetrics(source).stream()
                        .map(Metric::name)
                        .filter(includesMetric)
                        .toList(),
                decoder,
                backfill == null || backfill.backfill().withoutState()
                        ? null
                        : new EarlierRejections(backfill, source, decoderFactory),
                downstream);
        return new SourceContext(job, source, backfill, compiled, decoder, outcomeRecorder, downstream);
    }

    public boolean acceptsLateEvents() {
        return backfill != null || job.mode() == InputMode.FILES;
    }

    public LocalAggregation createAggregation() {
        return new LocalAggregation(job, compiled.consumers(), acceptsLateEvents(), outcomeRecorder, downstream);
    }
}
