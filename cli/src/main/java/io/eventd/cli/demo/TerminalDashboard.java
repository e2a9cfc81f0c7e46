package io.eventd.cli.demo;

import io.eventd.cli.inspect.EventCountersFormatter;
import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.cli.terminal.ResultTable;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.MetricRecord;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.ResultNamespace;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Shows the results in Redis: redrawn in place on a terminal, and otherwise as JSON Lines for each newly closed window.
 */
public final class TerminalDashboard implements AutoCloseable {
    /** The browser shows the others, for which a terminal has too few lines. */
    private static final int METRICS_ON_SCREEN = 3;

    private static final int MAX_ROWS = 4;
    private static final int MAX_WINDOWS_PER_REFRESH = 20;
    private static final long MINUTE_MILLIS = 60_000;

    private static final String ENTER_ALTERNATE_SCREEN = "\033[?1049h\033[?25l\033[?7l";
    private static final String LEAVE_ALTERNATE_SCREEN = "\033[?7h\033[?25h\033[?1049l";
    private static final String CURSOR_HOME = "\033[H";
    private static final String CLEAR_REST_OF_LINE = "\033[K";
    private static final String CLEAR_REST_OF_SCREEN = "\033[J";

    private final Pipeline pipeline;
    private final PipelinePlan plan;
    private final ResultReader resultReader;
    private final AlertReceiver alerts;
    private final String hint;
    private final Map<String, Long> lastPrintedWindowStarts = new HashMap<>();
    private boolean alternateScreenActive;
    private boolean closed;

    public TerminalDashboard(Pipeline pipeline, ResultReader resultReader, AlertReceiver alerts, String hint) {
        this.pipeline = pipeline;
        this.plan = PipelinePlan.of(pipeline);
        this.resultReader = resultReader;
        this.alerts = alerts;
        this.hint = hint;
    }

    public void refresh(EventCounters counters) {
        if (Terminal.isStdoutTerminal()) {
            drawScreen(renderScreen(counters));
        } else {
            resultReader.readWatermark().ifPresent(this::printNewWindows);
            Terminal.flush();
        }
    }

    private void printNewWindows(long watermark) {
        for (Metric metric : pipeline.metrics()) {
            String name = metric.name();
            long from = lastPrintedWindowStarts.getOrDefault(name, Long.MIN_VALUE) + 1;
            for (long windowStart :
                    resultReader.listWindowStarts(name, from, Long.MAX_VALUE, MAX_WINDOWS_PER_REFRESH)) {
                List<MetricRecord> results = readWindowResults(metric, windowStart);
                if (!results.stream().map(MetricRecord::windowEnd).allMatch(end -> end != null && end <= watermark)) {
                    break;
                }
                results.forEach(result -> Terminal.printJson(result.toJson()));
                lastPrintedWindowStarts.put(name, windowStart);
            }
        }
    }

    private List<String> renderScreen(EventCounters counters) {
        long estimatedWatermark = System.currentTimeMillis() - plan.maxOutOfOrderMillis();
        List<String> lines = new ArrayList<>();
        lines.add("eventd demo    " + EventCountersFormatter.formatCounters(counters));
        lines.add("The next windows close in "
                + DisplayFormats.formatDuration(MINUTE_MILLIS - estimatedWatermark % MINUTE_MILLIS)
                + ". Ctrl-C stops.");
        lines.add(DisplayFormats.escapeControlCharacters(hint));
        lines.add("Last webhook alert: " + DisplayFormats.escapeControlCharacters(alerts.getLastAlert()));
        for (Metric metric : pipeline.metrics().subList(0, METRICS_ON_SCREEN)) {
            boolean grouped = !metric.by().isEmpty();
            List<MetricRecord> results =
                    resultReader.listNewestWindowStarts(metric.name(), grouped ? 1 : MAX_ROWS).stream()
                            .flatMap(windowStart -> readWindowResults(metric, windowStart).stream())
                            .sorted(Comparator.comparingLong(result -> grouped ? -result.events() : 0))
                            .toList();
            lines.add("");
            lines.add(metric.name() + (results.size() > MAX_ROWS ? ": the busiest of " + results.size() : ""));
            ResultTable table =
                    new ResultTable(metric, plan.getTimeSettings(metric.name()).zone(), lines::add);
            results.stream().limit(MAX_ROWS).forEach(table::addResult);
            table.flush();
        }
        return lines;
    }

    private List<MetricRecord> readWindowResults(Metric metric, long windowStart) {
        List<MetricRecord> results = new ArrayList<>();
        resultReader.forEachResult(metric.name(), ResultNamespace.ofWindow(windowStart), results::add);
        return results;
    }

    private synchronized void drawScreen(List<String> lines) {
        if (!closed) {
            Terminal.writeControlSequence((alternateScreenActive ? "" : ENTER_ALTERNATE_SCREEN)
                    + CURSOR_HOME
                    + String.join(CLEAR_REST_OF_LINE + "\n", lines)
                    + CLEAR_REST_OF_SCREEN);
            alternateScreenActive = true;
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (alternateScreenActive) {
            Terminal.writeControlSequence(LEAVE_ALTERNATE_SCREEN);
        }
    }
}
