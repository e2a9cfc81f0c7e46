package io.eventd.bench.feature;

import io.eventd.bench.environment.BenchmarkTarget;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.feature.FirstFetchListener.TimeSample;
import io.eventd.bench.report.MarkdownTable;
import io.eventd.bench.report.SampleStatistics;
import io.eventd.bench.workload.InputDataset;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Measures each feature's cost per event, at a base input size and at ten times that size. */
final class FeatureCostBenchmark {
    private final BenchmarkTarget target;
    private final KeyDistribution keys;
    private final Map<InputDataset, Long> finalWatermarkMillisByInput = new HashMap<>();

    private record Cost(double cpuMicros, double eventsPerSecond, double heapMib, double residentMib) {}

    private FeatureCostBenchmark(BenchmarkTarget target, KeyDistribution keys) {
        this.target = target;
        this.keys = keys;
    }

    static String measure(BenchmarkTarget target, List<FeatureScenario> features, KeyDistribution keys, int events)
            throws IOException {
        return new FeatureCostBenchmark(target, keys).createReport(features, events);
    }

    private String createReport(List<FeatureScenario> features, int events) throws IOException {
        MarkdownTable table = new MarkdownTable(
                "Feature",
                "CPU µs per event, 1x",
                "10x",
                "Against count, 1x",
                "10x",
                "Events/s, 10x",
                "Peak heap in MiB, 1x",
                "10x",
                "Peak RSS in MiB, 10x");
        measureCost(FeatureScenario.COUNT, 10 * events);
        Cost[] countCost = measureBothSizes(FeatureScenario.COUNT, events);
        addRow(table, "count", countCost, countCost);
        for (FeatureScenario feature : features) {
            if (feature != FeatureScenario.COUNT) {
                addRow(table, feature.toString(), measureBothSizes(feature, events), countCost);
            }
        }
        addRow(table, "count, again at the end", measureBothSizes(FeatureScenario.COUNT, events), countCost);
        return "### Features\n\n1x is %s events and 10x is %s, with %s, in a 1 GiB heap.\n\n%s"
                .formatted(
                        SampleStatistics.formatInteger(events),
                        SampleStatistics.formatInteger(10L * events),
                        keys.description(),
                        table);
    }

    private static void addRow(MarkdownTable table, String name, Cost[] cost, Cost[] countCost) {
        table.addRow(
                name,
                cost[0].cpuMicros,
                cost[1].cpuMicros,
                cost[0].cpuMicros / countCost[0].cpuMicros,
                cost[1].cpuMicros / countCost[1].cpuMicros,
                cost[1].eventsPerSecond,
                cost[0].heapMib,
                cost[1].heapMib,
                cost[1].residentMib);
    }

    /** The large run comes first, so that JIT compilation of the feature's code does not dominate the small one. */
    private Cost[] measureBothSizes(FeatureScenario feature, int events) throws IOException {
        Cost large = measureCost(feature, 10 * events);
        return new Cost[] {measureCost(feature, events), large};
    }

    private Cost measureCost(FeatureScenario feature, int events) throws IOException {
        InputDataset input = keys.createDataset(feature, events);
        BenchmarkTarget instrumentedTarget = target.withSetting(
                "kafka", "properties: {metric.reporters: " + FirstFetchListener.class.getName() + "}");
        try (TemporaryPipeline temporaryPipeline = feature.createPipeline(instrumentedTarget, input)) {
            long finalWatermarkMillis = finalWatermarkMillisByInput.computeIfAbsent(
                    input, dataset -> dataset.load(temporaryPipeline.pipeline()));
            CompletableFuture<TimeSample> firstFetch = FirstFetchListener.registerTopic(temporaryPipeline.inputTopic());
            try (AggregatorRun run = new AggregatorRun(temporaryPipeline)) {
                run.waitForProgress(progress -> input.isCoveredBy(progress, finalWatermarkMillis));
                TimeSample end = TimeSample.now();
                TimeSample start = firstFetch.join();
                Cost cost = new Cost(
                        (end.cpuSeconds() - start.cpuSeconds()) * 1e6 / events,
                        events * 1e9 / (end.nanos() - start.nanos()),
                        run.peakHeapBytes() / SampleStatistics.MIB,
                        run.peakResidentBytes() / SampleStatistics.MIB);
                System.err.println(feature + ", " + SampleStatistics.formatInteger(events) + " events: "
                        + SampleStatistics.formatRounded(cost.cpuMicros) + " µs of CPU each");
                return cost;
            }
        }
    }
}
