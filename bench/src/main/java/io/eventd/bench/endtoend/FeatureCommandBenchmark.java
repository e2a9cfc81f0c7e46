package io.eventd.bench.endtoend;

import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.environment.Measurements;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.feature.FeatureScenario;
import io.eventd.bench.feature.KeyDistribution;
import io.eventd.bench.report.MarkdownTable;
import io.eventd.bench.report.SampleStatistics;
import io.eventd.bench.workload.InputDataset;
import io.eventd.embedded.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Times each feature through {@code run}, {@code up} and {@code audit}. The audit must find no discrepancy. */
public final class FeatureCommandBenchmark {
    private final BenchmarkEnvironment environment;
    private final RedisFixture redis;
    private final Map<InputDataset, Long> finalWatermarkMillisByInput = new HashMap<>();
    private final MarkdownTable table = new MarkdownTable("Feature", "`run`", "`up`", "`audit`");

    private FeatureCommandBenchmark(BenchmarkEnvironment environment, RedisFixture redis) {
        this.environment = environment;
        this.redis = redis;
    }

    public static String measure(
            BenchmarkEnvironment environment, List<FeatureScenario> features, KeyDistribution keys, int events)
            throws IOException {
        try (RedisFixture redis = new RedisFixture(environment)) {
            FeatureCommandBenchmark benchmark = new FeatureCommandBenchmark(environment, redis);
            for (FeatureScenario feature : features) {
                benchmark.measureFeature(feature, keys.createDataset(feature, events));
            }
            return "### Features through commands\n\nSeconds for %s events, with %s.\n\n%s"
                    .formatted(SampleStatistics.formatInteger(events), keys.description(), benchmark.table);
        }
    }

    private void measureFeature(FeatureScenario feature, InputDataset input) throws IOException {
        try (TemporaryPipeline temporaryPipeline = feature.createPipeline(redis.target(), input)) {
            String runSeconds = measureRunSeconds(temporaryPipeline, input)
                    .map(SampleStatistics::formatRounded)
                    .orElse("");
            double upSeconds = measureUpSeconds(temporaryPipeline, input);
            double auditSeconds = environment.measureCommandSeconds("audit", temporaryPipeline.file());
            System.err.printf("%s: run %s s, up %.1f s, audit %.1f s%n", feature, runSeconds, upSeconds, auditSeconds);
            table.addRow(feature, runSeconds, upSeconds, auditSeconds);
        }
        redis.commands().flushall();
    }

    /** Returns empty for a binary format, whose events are not lines. */
    private Optional<Double> measureRunSeconds(TemporaryPipeline temporaryPipeline, InputDataset input)
            throws IOException {
        if (input.profiles().getFirst().isBinary()) {
            return Optional.empty();
        }
        Path file = input.writeFile(temporaryPipeline.directory());
        return Optional.of(environment.measureCommandSeconds("run", temporaryPipeline.file(), file));
    }

    private double measureUpSeconds(TemporaryPipeline temporaryPipeline, InputDataset input) {
        long finalWatermarkMillis = finalWatermarkMillisByInput.computeIfAbsent(
                input, dataset -> dataset.load(temporaryPipeline.pipeline()));
        long startNanos = System.nanoTime();
        try (ChildProcess up = redis.startEventdUp(temporaryPipeline)) {
            RedisFixture.waitForWatermark(up, temporaryPipeline, finalWatermarkMillis);
            return Measurements.secondsSince(startNanos);
        }
    }
}
