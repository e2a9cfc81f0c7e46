package io.eventd.audit.trace;

import io.eventd.audit.row.OriginRows;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.sort.ExternalSorter;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.plan.StreamNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects the traced rows of one result on disk. An audit uses a trace without a target, which stays empty. */
public final class ResultTrace {
    private final @Nullable TraceTarget target;
    private final ExternalSorter sorter;
    private final ByteWriter buffer = new ByteWriter();
    private long unreadableCount;

    public ResultTrace(@Nullable TraceTarget target, SpillDirectory spillDirectory) {
        this.target = target;
        this.sorter = spillDirectory.createSorter();
    }

    public boolean tracesHistory(int historyIndex) {
        return target != null && target.history().index() == historyIndex;
    }

    /** Returns false if a row of this history and group cannot affect the traced result. */
    public boolean needsInput(int historyIndex, String group) {
        return target == null
                || (tracesHistory(historyIndex) && target.resultGroups().test(group));
    }

    /** Returns null unless {@code history} is traced. Compiles expressions over {@code rows}. */
    public @Nullable RowTracer createTracer(
            MetricVersionHistory history, StreamNode input, OriginRows rows, TimeSettings time) {
        return target != null && tracesHistory(history.index()) ? new RowTracer(this, target, input, rows, time) : null;
    }

    public void addRows(List<TracedRow> rows) {
        rows.stream().filter(row -> row.outcome() != null).forEach(this::addRow);
    }

    public void addDuplicates(List<TracedRow> rows) {
        rows.forEach(row -> addRow(row.withOutcome(RowOutcome.DUPLICATE, "")));
    }

    public void addPossibleDuplicates(List<TracedRow> rows) {
        for (TracedRow row : rows) {
            addRow(
                    row.outcome() == null || row.outcome() == RowOutcome.COUNTED
                            ? row.withOutcome(RowOutcome.UNDETERMINED, "possible duplicate")
                            : row);
        }
    }

    private void addRow(TracedRow row) {
        sorter.add(row.write(buffer.clear()));
    }

    void countUnreadableEvent() {
        unreadableCount++;
    }

    /** Returns the number of events that were rejected before they had a time and fields. */
    public long getUnreadableCount() {
        return unreadableCount;
    }

    /** Call it once, after the model has run. */
    public PeekingIterator<TracedRow> sortRows() {
        return new PeekingIterator<>(sorter, TracedRow::read);
    }
}
