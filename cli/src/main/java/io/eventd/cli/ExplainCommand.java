package io.eventd.cli;

import io.eventd.audit.Auditor;
import io.eventd.audit.explain.ExplainQuery;
import io.eventd.audit.explain.ExplainQuery.WindowChoice;
import io.eventd.audit.explain.Explanation;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.trace.RowOutcome;
import io.eventd.cli.inspect.ExplanationPrinter;
import io.eventd.cli.inspect.JsonExplanationPrinter;
import io.eventd.cli.inspect.TextExplanationPrinter;
import io.eventd.cli.terminal.ProgressIndicator;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.redis.client.CurrentWindow;
import java.time.ZoneId;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "explain",
        description = {
            "List the events behind one result.",
            "It also lists the events of the group that were filtered, duplicates or rejected."
        })
final class ExplainCommand implements Callable<Integer> {
    @Mixin
    private RunningPipeline running;

    @Parameters(index = "1", paramLabel = "METRIC", description = "The name of a metric.")
    private String metricName;

    @Parameters(
            index = "2",
            arity = "0..1",
            paramLabel = "GROUP",
            description = "As get or the dashboard shows it, such as alice. Default: global.")
    private String group = Metric.GLOBAL;

    @Option(
            names = "--window",
            paramLabel = "TIME",
            description = "A time in the window, such as 2024-01-01T10:00, or current. Default: the group's latest"
                    + " published window.")
    private @Nullable String window;

    @Option(
            names = "--limit",
            paramLabel = "N",
            converter = ArgumentParsers.CountConverter.class,
            description = "List at most N events of each outcome. The summary counts all. Default: ${DEFAULT-VALUE}.")
    private long limit = 100;

    @Option(names = "--json", description = "Print JSON Lines: one line for each event, and then the summary.")
    private boolean json;

    @Override
    public Integer call() {
        Pipeline configured = running.read();
        Metric metric = ArgumentParsers.requireMetric(configured, metricName);
        ZoneId zone = metric.window() instanceof WindowSpec.Calendar calendar
                ? calendar.zone()
                : PipelinePlan.of(configured).getTimeSettings(metricName).zone();
        ExplainQuery query = new ExplainQuery(metricName, group, parseWindow(metric, zone));
        ExplanationPrinter printer = json
                ? new JsonExplanationPrinter(metricName, Terminal::printLine)
                : new TextExplanationPrinter(metricName, zone, Terminal::printLine);
        Map<RowOutcome, Long> eventCounts = new EnumMap<>(RowOutcome.class);
        Explanation explanation;
        try (ProgressIndicator progress = ProgressIndicator.ofItems("Reading", ProgressIndicator.UNKNOWN_TOTAL)) {
            AuditOptions options = AuditOptions.defaults().withProgressListener(progress::setProgress);
            explanation = Auditor.explain(running.connectKafka(), query, options, event -> {
                if (eventCounts.merge(event.outcome(), 1L, Long::sum) <= limit) {
                    printer.printEvent(event);
                }
            });
        }
        printer.printSummary(explanation, limit);
        return explanation.comparison() instanceof CheckResult.Mismatch ? 1 : 0;
    }

    private WindowChoice parseWindow(Metric metric, ZoneId zone) {
        if (window == null) {
            return new WindowChoice.Latest();
        }
        if (window.equals(CurrentWindow.NAME)) {
            return new WindowChoice.Current(System.currentTimeMillis());
        }
        if (!metric.window().hasBounds()) {
            throw new UsageException("--window does not apply: " + metricName + " has one result for each group.");
        }
        return new WindowChoice.At(ArgumentParsers.parseTime("--window", window, zone));
    }
}
