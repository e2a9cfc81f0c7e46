package io.eventd.audit.model;

import io.eventd.audit.model.SortedAggregateInput.Certainty;
import io.eventd.audit.operator.ReferenceOperator;
import io.eventd.audit.operator.RowHeader;
import io.eventd.audit.row.Row;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.trace.ResultTrace;
import io.eventd.audit.trace.RowTracer;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Passes the rows of one keyed operator to one metric. */
final class MetricRowConsumer implements ReferenceOperator.RowConsumer {
    private final MetricVersionHistory history;
    private final MetricInputCollector collector;
    private final AggregateInputSorter aggregateInputs;
    private final RowDeadLetterExpectations deadLetters;
    private final @Nullable RowTracer tracer;

    MetricRowConsumer(
            MetricVersionHistory history,
            ReferenceOperator origin,
            AggregateInputSorter aggregateInputs,
            RowDeadLetterExpectations deadLetters,
            ResultTrace trace) {
        this.history = history;
        this.collector = new MetricInputCollector(
                history, history.input(), origin, origin.node().time());
        this.aggregateInputs = aggregateInputs;
        this.deadLetters = deadLetters;
        this.tracer = trace.createTracer(
                history, history.input(), origin, origin.node().time());
    }

    @Override
    public void acceptRow(RowHeader header, Row row) {
        if (header.validity().retracted()
                || header.epochIndex() > history.versions().lastKey()) {
            return;
        }
        Certainty certainty = header.orderKnown() ? Certainty.CERTAIN : Certainty.ORDER_UNKNOWN;
        List<AggregateInput> inputs = new ArrayList<>();
        RejectionReason rejection;
        try {
            // The source has written the dead letter of a late row.
            rejection = collector.collectInputs(row, countWindows(header), inputs::add) ? RejectionReason.LATE : null;
        } catch (RejectedException e) {
            rejection = e.reason();
            deadLetters.addExpectation(header, history);
        }
        inputs.forEach(
                input -> aggregateInputs.add(header.time(), header.position(), header.lineage(), input, certainty));
        if (tracer != null) {
            Long skippedWindowCount =
                    inputs.isEmpty() ? null : inputs.getFirst().skippedWindowCount();
            tracer.recordRow(
                    header.time(),
                    header.position(),
                    row,
                    new RowTracer.Verdict(skippedWindowCount, rejection, Set.of()));
        }
    }

    @Override
    public void acceptRejection(RowHeader header) {
        deadLetters.addExpectation(header, history);
        if (tracer != null) {
            tracer.recordUnreadable();
        }
    }

    private WindowCounts countWindows(RowHeader header) {
        MetricVersion version =
                history.versions().ceilingEntry(header.epochIndex()).getValue();
        return WindowCounts.countAfterLookup(history, version, header.time(), header.readWatermark());
    }
}
