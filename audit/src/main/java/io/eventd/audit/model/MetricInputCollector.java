package io.eventd.audit.model;

import io.eventd.audit.aggregate.ReferenceAggregateCall;
import io.eventd.audit.row.GroupKeys;
import io.eventd.audit.row.OriginRows;
import io.eventd.audit.row.Row;
import io.eventd.audit.row.RowPath;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.Event;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.result.RejectedException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Derives the inputs of one metric from the rows of one source or keyed operator. */
final class MetricInputCollector {
    private final MetricVersionHistory history;
    private final OriginRows rows;
    private final int originIndex;
    private final List<CompiledPath> paths;
    private final ByteWriter arguments = new ByteWriter();

    private record CompiledPath(RowPath path, AuditedMetric metric) {}

    MetricInputCollector(MetricVersionHistory history, StreamNode input, OriginRows rows, TimeSettings time) {
        this.history = history;
        this.rows = rows;
        this.originIndex = rows.findOriginIndex(input);
        this.paths = rows.streamPaths(input)
                .map(path -> new CompiledPath(path, AuditedMetric.compile(history, path.createCompiler(), time)))
                .toList();
    }

    /**
     * Passes an input for each of the derived rows that the metric aggregates. Returns true if a row is late for any window.
     *
     * @throws RejectedException if any row is invalid; nothing is passed then
     */
    boolean collectInputs(Row originRow, WindowCounts windows, Consumer<AggregateInput> out) {
        if (windows.beforeCutover() >= windows.total()) {
            return false;
        }
        long skippedCount = windows.beforeCutover() + windows.late();
        List<AggregateInput> rowInputs = new ArrayList<>();
        AtomicBoolean matched = new AtomicBoolean();
        for (CompiledPath compiled : paths) {
            try {
                compiled.path().forEachRow(originRow, row -> {
                    Event event = rows.select(row);
                    if (compiled.metric().compiled().matches(event)) {
                        matched.set(true);
                        if (skippedCount < windows.total()) {
                            rowInputs.add(createInput(compiled.metric(), event, rowInputs.size(), skippedCount));
                        }
                    }
                });
            } catch (RejectedException invalidRow) {
                // The first matching row decides that an event is late for all windows, whatever its other rows hold.
                if (!matched.get() || skippedCount < windows.total()) {
                    throw invalidRow;
                }
            }
        }
        rowInputs.forEach(out);
        return matched.get() && windows.late() > 0;
    }

    private AggregateInput createInput(AuditedMetric metric, Event event, int rowIndex, long skippedWindowCount) {
        String group = GroupKeys.format(metric.compiled().evaluateGroupBy(event));
        arguments.clear();
        for (ReferenceAggregateCall call : metric.calls()) {
            call.writeArguments(event, arguments);
        }
        return new AggregateInput(
                history.index(), originIndex, rowIndex, group, skippedWindowCount, arguments.toByteArray());
    }
}
