package io.eventd.cli;

import io.eventd.cli.inspect.RedisResultQuery;
import io.eventd.cli.inspect.RedisResultQuery.WindowSelection;
import io.eventd.cli.inspect.TrailingStateFormatter;
import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.cli.terminal.ResultPrinter;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.redis.client.CurrentWindow;
import io.eventd.redis.client.ResultReader;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "get",
        description = {
            "Print results from Redis.",
            "By default it prints the latest window of each metric, and every window of a named group."
        })
final class GetCommand implements Runnable {
    private static final int DEFAULT_TERMINAL_LIMIT = 50;

    @Mixin
    private RunningPipeline running;

    @Parameters(index = "1", arity = "0..1", paramLabel = "METRIC", description = "Default: all of them.")
    private @Nullable String metricName;

    @Parameters(index = "2..*", paramLabel = "GROUP", description = "A dimensionValue, such as alice.")
    private List<String> groups = List.of();

    @Option(
            names = "--window",
            paramLabel = CurrentWindow.NAME,
            description = "The window that is open now, such as today so far. It needs `emit: live`.")
    private @Nullable String window;

    @Option(names = "--all", description = "Every window in Redis.")
    private boolean all;

    @Option(
            names = "--from",
            paramLabel = "TIME",
            description =
                    "Windows that start at or after this time, which is in the source's zone unless it has an offset.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "TIME", description = "Windows that start before this time.")
    private @Nullable String to;

    @Option(
            names = "--limit",
            paramLabel = "N",
            converter = ArgumentParsers.PositiveIntConverter.class,
            description = "At most N results of each metric. Default: 50 on a terminal, otherwise no limit.")
    private @Nullable Integer limit;

    @Option(names = "--json", description = "Print JSON Lines on a terminal too.")
    private boolean json;

    @Override
    public void run() {
        Pipeline configured = running.read();
        PipelinePlan plan = PipelinePlan.of(configured);
        List<Metric> metrics = selectMetrics(configured);
        RedisResultQuery query =
                createQuery(plan.getTimeSettings(metrics.getFirst().name()).zone());
        Pipeline pipeline = running.resolveRedis();
        try (ResultReader redis = ResultReader.open(pipeline)) {
            ResultPrinter printer = new ResultPrinter(pipeline, json);
            for (Metric metric : metrics) {
                // It is read first, because the results must be at least as recent.
                Optional<String> trailingState = describeTrailingState(redis, pipeline, plan, metric);
                long previousCount = printer.getPrintedCount();
                boolean complete = query.execute(redis, metric, result -> printer.printResult(metric, result));
                printer.finishTable();
                trailingState.ifPresent(Terminal::printInfo);
                if (!complete) {
                    Terminal.printInfo(metric.name() + " has more results; a greater --limit shows them.");
                } else if (printer.getPrintedCount() == previousCount && trailingState.isEmpty()) {
                    Terminal.printInfo(describeMissingResults(metric));
                }
            }
            redis.readEvictionError().ifPresent(error -> Terminal.printInfo("Warning: " + error));
        }
    }

    /** With {@code --window}, it omits the metrics that have no current window in Redis. */
    private List<Metric> selectMetrics(Pipeline pipeline) {
        List<Metric> metrics =
                metricName == null ? pipeline.metrics() : List.of(ArgumentParsers.requireMetric(pipeline, metricName));
        if (window == null) {
            return metrics;
        }
        if (!window.equals(CurrentWindow.NAME) || all || from != null || to != null) {
            throw new UsageException(
                    "--window must be " + CurrentWindow.NAME + ", and cannot be combined with --all, --from or --to.");
        }
        List<Metric> available = metrics.stream()
                .filter(metric -> CurrentWindow.findUnavailableReason(metric).isEmpty())
                .toList();
        if (available.isEmpty()) {
            throw new UsageException("--window does not apply: "
                    + CurrentWindow.findUnavailableReason(metrics.getFirst()).orElseThrow() + ".");
        }
        return available;
    }

    private static Optional<String> describeTrailingState(
            ResultReader redis, Pipeline pipeline, PipelinePlan plan, Metric metric) {
        if (!(metric.window() instanceof WindowSpec.Trailing)) {
            return Optional.empty();
        }
        return Optional.of(
                new TrailingStateFormatter(CheckpointInterval.of(pipeline.flink()), System.currentTimeMillis())
                        .formatState(
                                metric.name(),
                                redis.readAsOfTime(metric.name()).orElse(null),
                                plan.getTimeSettings(metric.name()).zone()));
    }

    private String describeMissingResults(Metric metric) {
        return window != null
                ? metric.name() + " has no matching result in its current window."
                : metric.name() + " has no matching result in Redis." + describeExpiry(metric)
                        + " `eventd status` shows whether windows are still open.";
    }

    private static String describeExpiry(Metric metric) {
        return metric.ttl() == null || !metric.window().hasBounds()
                ? ""
                : " Its results expire "
                        + DisplayFormats.formatDuration(metric.ttl().toMillis())
                        + " after they are written, which `ttl` sets.";
    }

    private WindowSelection selectWindows() {
        if (window != null) {
            return WindowSelection.CURRENT;
        }
        return all || from != null || to != null || !groups.isEmpty() ? WindowSelection.RANGE : WindowSelection.NEWEST;
    }

    private RedisResultQuery createQuery(ZoneId zone) {
        return new RedisResultQuery(
                selectWindows(),
                from == null ? Long.MIN_VALUE : ArgumentParsers.parseTime("--from", from, zone),
                to == null ? Long.MAX_VALUE : ArgumentParsers.parseTime("--to", to, zone),
                groups.stream().distinct().toList(),
                limit != null ? limit : Terminal.isStdoutTerminal() && !json ? DEFAULT_TERMINAL_LIMIT : Long.MAX_VALUE);
    }
}
