package io.eventd.bench.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.bench.report.MarkdownTable;
import io.eventd.bench.report.SampleStatistics;
import io.eventd.core.FatalException;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.formats.InputFormats;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** Times decoding an event and evaluating an expression, against decoding it and reading one field. */
public final class FunctionCostBenchmark {
    private static final String BASELINE_EXPRESSION = "amount";

    private final List<byte[]> events;

    /** @param ratio to the baseline, which is timed directly before the expression because a machine's speed drifts */
    private record Sample(double nanos, double ratio) {}

    private record Cost(String expression, double nanos, double ratio) {}

    private FunctionCostBenchmark(int eventCount) {
        events = FunctionInput.generateEvents(eventCount);
    }

    public static List<String> readExpressions() throws IOException {
        return IOUtils.resourceToString("/io/eventd/bench/function/expressions.txt", UTF_8)
                .lines()
                .toList();
    }

    /** Returns a table with the most expensive expression first. */
    public static String measure(List<String> expressions, int eventCount, int rounds) {
        FunctionCostBenchmark benchmark = new FunctionCostBenchmark(eventCount);
        // The JIT compiler sees every expression first, so that no call site is specialized for the early ones.
        expressions.forEach(benchmark::measureNanosPerEvent);
        MarkdownTable table = new MarkdownTable("Expression", "ns per event", "Against reading a field");
        expressions.stream()
                .map(expression -> benchmark.measureCost(expression, rounds))
                .sorted(Comparator.comparingDouble(Cost::ratio).reversed())
                .forEach(cost -> table.addRow("`" + cost.expression.replace("|", "\\|") + "`", cost.nanos, cost.ratio));
        return "### Functions\n\nMedians of %d runs on %s events, including their decoding.\n\n%s"
                .formatted(rounds, SampleStatistics.formatInteger(eventCount), table);
    }

    private Cost measureCost(String expression, int rounds) {
        List<Sample> samples = Stream.generate(() -> {
                    double baselineNanos = measureNanosPerEvent(BASELINE_EXPRESSION);
                    double nanos = measureNanosPerEvent(expression);
                    return new Sample(nanos, nanos / baselineNanos);
                })
                .limit(rounds)
                .toList();
        return new Cost(
                expression,
                SampleStatistics.of(samples, Sample::nanos).median(),
                SampleStatistics.of(samples, Sample::ratio).median());
    }

    /** Each run compiles the expression, so it starts with empty caches. */
    private double measureNanosPerEvent(String expression) {
        CompiledSource source = compileSource(expression);
        CompiledMetric metric = source.metrics().getFirst();
        EventDecoder decoder = InputFormats.createDecoder(source);
        Event event = source.createEvent();
        int nonNullCount = 0;
        long startNanos = System.nanoTime();
        for (byte[] value : events) {
            event.setValue(value);
            decoder.decode(event);
            source.beginEvent();
            nonNullCount += metric.matches(event) ? 1 : 0;
        }
        long elapsedNanos = System.nanoTime() - startNanos;
        if (nonNullCount < events.size() / 2) {
            throw new FatalException(expression + " is null for most events, so its time is not representative.");
        }
        return (double) elapsedNanos / events.size();
    }

    private static CompiledSource compileSource(String expression) {
        String yaml = """
                name: functions
                source: {topics: [events], time: {field: eventTime, unit: ms}}
                metrics:
                  function:
                    values: {n: count(*)}
                    where: >-
                      (%s) is not null
                """.formatted(expression);
        return CompiledSource.ofAll(PipelinePlan.of(PipelineFile.parse(yaml, "functions.yaml", Map.of())))
                .getFirst();
    }
}
