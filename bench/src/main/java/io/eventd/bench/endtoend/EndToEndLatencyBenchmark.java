package io.eventd.bench.endtoend;

import io.eventd.bench.endtoend.LiveLoad.Latency;
import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.environment.Measurements;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.report.MarkdownTable;
import io.eventd.bench.report.SampleStatistics;
import io.eventd.bench.workload.InputDataset;
import io.eventd.embedded.ChildProcess;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.TopicAdmin;
import io.eventd.redis.client.ResultReader;
import java.io.IOException;
import java.util.List;

/**
 * Measures the latency until a result is published on the Redis channel, which happens after its keys are written.
 */
public final class EndToEndLatencyBenchmark {
    /** Long enough for a one-minute window to close. */
    private static final int WARM_UP_SECONDS = 70;

    /** Keeps the load running while the last measured results are written. */
    private static final int TAIL_SECONDS = 3;

    private final FreshnessCase freshnessCase;
    private final TemporaryPipeline temporaryPipeline;

    private EndToEndLatencyBenchmark(FreshnessCase freshnessCase, TemporaryPipeline temporaryPipeline) {
        this.freshnessCase = freshnessCase;
        this.temporaryPipeline = temporaryPipeline;
    }

    public static String measure(
            BenchmarkEnvironment environment,
            FreshnessCase freshnessCase,
            int rate,
            int seconds,
            List<String> intervals)
            throws IOException {
        MarkdownTable table = new MarkdownTable(
                "Checkpoints",
                "Events/s sent",
                "From the event that",
                "Results",
                "Median, ms",
                "99th percentile, ms",
                "Maximum, ms");
        try (RedisFixture redis = new RedisFixture(environment)) {
            for (String interval : intervals) {
                System.err.println("Checkpoints every " + interval + "...");
                redis.commands().flushall();
                try (TemporaryPipeline temporaryPipeline = redis.target()
                        .withSetting("flink", "execution.checkpointing.interval: " + interval)
                        .createPipeline(
                                "topics: [in-" + freshnessCase + "-" + interval
                                        + "], time: {field: eventTime, unit: ms}",
                                freshnessCase.formatMetricsYaml())) {
                    new EndToEndLatencyBenchmark(freshnessCase, temporaryPipeline)
                            .run(redis, rate, seconds, interval, table);
                }
            }
        }
        return "### Freshness\n\n%s, for %d s at each interval.\n\n%s"
                .formatted(freshnessCase.description(), seconds, table);
    }

    private void run(RedisFixture redis, int rate, int seconds, String interval, MarkdownTable table) {
        TopicAdmin.createInputTopics(temporaryPipeline.pipeline(), InputDataset.PARTITIONS);
        try (ChildProcess up = redis.startEventdUp(temporaryPipeline);
                JournalReader journal = JournalReader.open(temporaryPipeline.clients(), temporaryPipeline.pipeline());
                LiveLoad load = new LiveLoad(redis, temporaryPipeline, freshnessCase)) {
            Measurements.waitUntil(up, () -> journal.poll().getCommittedProgress() != null);
            long from = System.currentTimeMillis() + WARM_UP_SECONDS * 1000L;
            long to = from + seconds * 1000L;
            double sentPerSecond = load.sendEvents(rate, WARM_UP_SECONDS + seconds + TAIL_SECONDS);
            // Wait for every result of the measured time range, however far eventd lags.
            long outOfOrderMillis = temporaryPipeline.plan().maxOutOfOrderMillis();
            try (ResultReader reader = ResultReader.open(temporaryPipeline.pipeline())) {
                Measurements.waitUntil(up, () -> freshnessCase.hasResultsThrough(reader, to, outOfOrderMillis));
            }
            List<Latency> latencies = load.listLatencies(from, to);
            for (FreshnessCase.Cause cause : freshnessCase.listCauses()) {
                addRow(table, interval, sentPerSecond, cause.description(), latencies, cause.metrics());
            }
        }
    }

    private static void addRow(
            MarkdownTable table,
            String interval,
            double rate,
            String cause,
            List<Latency> allLatencies,
            List<String> metrics) {
        SampleStatistics latencies = SampleStatistics.of(
                allLatencies.stream()
                        .filter(latency -> metrics.contains(latency.metric()))
                        .toList(),
                Latency::millis);
        if (latencies.count() == 0) {
            table.addRow(interval, rate, cause, "none in this time");
        } else {
            table.addRow(
                    interval,
                    rate,
                    cause,
                    SampleStatistics.formatInteger(latencies.count()),
                    latencies.median(),
                    latencies.quantile(0.99),
                    latencies.quantile(1));
        }
    }
}
