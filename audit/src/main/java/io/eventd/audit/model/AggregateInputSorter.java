package io.eventd.audit.model;

import io.eventd.audit.model.SortedAggregateInput.Certainty;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.MetricVersionIndex;
import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.sort.ExternalSorter;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.audit.trace.ResultTrace;
import io.eventd.core.bytes.ByteWriter;
import java.util.List;

/** Sorts the inputs of all metrics that can affect the audited range. */
final class AggregateInputSorter {
    private final MetricVersionIndex histories;
    private final AuditOptions options;
    private final ResultTrace trace;
    private final ExternalSorter sorter;
    private final ExternalSorter trailingSorter;
    private final ByteWriter row = new ByteWriter();

    AggregateInputSorter(
            MetricVersionIndex histories, AuditOptions options, ResultTrace trace, SpillDirectory spillDirectory) {
        this.histories = histories;
        this.options = options;
        this.trace = trace;
        this.sorter = spillDirectory.createSorter();
        this.trailingSorter = spillDirectory.createSorter();
    }

    void add(long time, EventPosition position, List<Long> lineage, AggregateInput input, Certainty certainty) {
        MetricVersionHistory history = histories.all().get(input.ownerIndex());
        if (!history.affectsAuditedRange(time, options) || !trace.needsInput(input.ownerIndex(), input.group())) {
            return;
        }
        if (!history.isTrailing()) {
            sorter.add(SortedAggregateInput.write(time, position, lineage, input, certainty, row.clear()));
        } else if (histories.ownsResult(history, ResultKey.CURRENT)) {
            new ResultKey(
                            history.index(),
                            TopNGrouper.formatResultGroup(history.metric(), input.group()),
                            ResultKey.CURRENT)
                    .write(row.clear());
            trailingSorter.add(SortedAggregateInput.write(time, position, lineage, input, certainty, row));
        }
    }

    /** Returns the inputs of all but trailing windows. */
    PeekingIterator<SortedAggregateInput> sortInputs() {
        return new PeekingIterator<>(sorter, SortedAggregateInput::read);
    }

    PeekingIterator<TrailingRecounter.Input> sortTrailingInputs() {
        return new PeekingIterator<>(
                trailingSorter, in -> new TrailingRecounter.Input(ResultKey.read(in), SortedAggregateInput.read(in)));
    }
}
