package io.eventd.engine.streams;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.metric.CompiledConsumers;
import io.eventd.core.metric.CompiledOperator;
import io.eventd.core.metric.KeyedInput;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.RejectedException;
import io.eventd.core.row.Row;
import io.eventd.engine.InputMode;
import io.eventd.engine.localagg.EarlierLateness;
import io.eventd.engine.localagg.LocalAggregation;
import io.eventd.engine.localagg.RowPartitioner;
import io.eventd.engine.operator.RowCollector;
import io.eventd.engine.stage.StageContext;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs each row that a keyed operator emits through the stateless steps after it, into their consumers. */
final class OperatorOutput implements RowCollector {
    private final CompiledOperator compiled;
    private final boolean isLookup;
    private final boolean emitsEachMatch;

    /** Null unless the operator is a lookup in a job that has been upgraded. */
    private final @Nullable EarlierLateness earlierLateness;

    private final RowOutcomeRecorder outcomeRecorder;
    private final LocalAggregation localAggregation;
    private final RowPartitioner[] versionPartitioners;
    private final boolean hasRowConsumers;

    OperatorOutput(
            StageContext context,
            CompiledOperator compiled,
            RowOutcomeRecorder outcomeRecorder,
            Consumer<byte[]> downstream) {
        CompiledConsumers consumers = compiled.consumers();
        PipelinePlan plan = context.job().plan();
        this.compiled = compiled;
        isLookup = compiled.operator() instanceof LookupNode;
        emitsEachMatch = compiled.operator() instanceof JoinNode join && join.all();
        earlierLateness = isLookup
                ? EarlierLateness.findBefore(
                        context.job().definitions().epochs(), context.job().epoch())
                : null;
        this.outcomeRecorder = outcomeRecorder;
        CompiledConsumers rowConsumers = consumers.withoutTableVersions();
        hasRowConsumers =
                !rowConsumers.metrics().isEmpty() || !rowConsumers.keyedInputs().isEmpty();
        localAggregation = new LocalAggregation(
                context.job(), rowConsumers, context.job().mode() == InputMode.FILES, outcomeRecorder, downstream);
        versionPartitioners = consumers.keyedInputs().stream()
                .filter(KeyedInput::isTableVersions)
                .map(input -> new RowPartitioner(plan, input, downstream))
                .toArray(RowPartitioner[]::new);
    }

    @Override
    public void collectRow(int weight, Row row, @Nullable Row match) {
        if (!hasRowConsumers) {
            return;
        }
        Event event = loadRow(weight, row, match);
        if (emitsEachMatch && match != null) {
            event.lineage.write(match.array(), match.positionOffset(), match.positionLength());
        } else if (isLookup && match == null && weight > 0) {
            outcomeRecorder.recordLookupMiss();
        }
        long watermark = isLookup ? row.partitionWatermark() : Row.NO_WATERMARK;
        localAggregation.processEvent(
                event,
                watermark,
                earlierLateness == null || watermark == Row.NO_WATERMARK
                        ? null
                        : earlierLateness.findReadingEpoch(event));
    }

    @Override
    public void collectSequenceRow(int weight, Row row, ByteReader results) {
        compiled.loadResults(results);
        collectRow(weight, row, null);
    }

    @Override
    public void collectVersion(int weight, ByteReader key, Row row, ByteWriter order) {
        for (RowPartitioner partitioner : versionPartitioners) {
            Event event = loadRow(weight, row, null);
            event.lineage.clear().write(order.array(), 0, order.size());
            partitioner.sendTableRow(key, weight, event);
        }
    }

    @Override
    public void rejectRow(int weight, Row row, RejectedException rejection) {
        outcomeRecorder.recordRejected(loadRow(weight, row, null), rejection);
    }

    private Event loadRow(int weight, Row row, @Nullable Row match) {
        Event event = compiled.loadRow(row, match);
        event.weight = weight;
        event.dueTime = row.dueTime();
        return event;
    }

    void flush() {
        localAggregation.flush();
        for (RowPartitioner partitioner : versionPartitioners) {
            partitioner.flush();
        }
        outcomeRecorder.flush();
    }
}
