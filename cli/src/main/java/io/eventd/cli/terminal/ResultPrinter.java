package io.eventd.cli.terminal;

import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.MetricRecord;
import org.jspecify.annotations.Nullable;

/** Prints results as tables on a terminal, and otherwise as JSON Lines. Results must arrive grouped by metric. */
public final class ResultPrinter {
    private final PipelinePlan plan;
    private final boolean json;
    private @Nullable ResultTable table;
    private @Nullable Metric tableMetric;
    private long printedCount;

    public ResultPrinter(Pipeline pipeline, boolean alwaysJson) {
        this.plan = PipelinePlan.of(pipeline);
        this.json = alwaysJson || !Terminal.isStdoutTerminal();
    }

    public void printResult(Metric metric, MetricRecord result) {
        printedCount++;
        if (json) {
            Terminal.printJson(result.toJson());
            return;
        }
        if (table == null || !metric.equals(tableMetric)) {
            finishTable();
            Terminal.printLine(metric.name());
            table = new ResultTable(metric, plan.getTimeSettings(metric.name()).zone(), Terminal::printLine);
            tableMetric = metric;
        }
        table.addResult(result);
    }

    public long getPrintedCount() {
        return printedCount;
    }

    /** Prints the rows that are still buffered for alignment. */
    public void finishTable() {
        if (table != null) {
            table.flush();
            Terminal.printLine("");
            table = null;
        }
    }
}
