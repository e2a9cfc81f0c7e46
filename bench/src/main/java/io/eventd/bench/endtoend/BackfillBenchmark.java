package io.eventd.bench.endtoend;

import static java.util.Objects.requireNonNull;

import io.eventd.bench.endtoend.LiveLoad.Latency;
import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.environment.Measurements;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.report.MarkdownTable;
import io.eventd.bench.report.SampleStatistics;
import io.eventd.bench.workload.DatasetProfile;
import io.eventd.bench.workload.InputDataset;
import io.eventd.core.FatalException;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.result.MetricRecord;
import io.eventd.embedded.ChildProcess;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.TopicReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Computes one metric from a backlog twice: in a fresh run, and then in a backfill under a live load, while it measures
 * the freshness of another metric.
 */
public final class BackfillBenchmark {
    private static final String METRIC_NAME = "sales";
    private static final String METRICS = LiveLoad.PROBE_METRIC + METRIC_NAME
            + ": {where: type = 'ORDER', by: channel, window: 1m, ttl: never, values: {n: count(*), total: sum(amount)}}";
    private static final int WARM_UP_SECONDS = 5;

    private final BenchmarkEnvironment environment;
    private final TemporaryPipeline temporaryPipeline;
    private final JournalReader journal;

    /**
     * The times are epoch milliseconds.
     *
     * @param firstCommitMillis when the job's first checkpoint was committed
     * @param remainingCount how many records it had yet to read then
     */
    private record Run(long startMillis, long firstCommitMillis, long remainingCount, long endMillis) {
        double computeRate() {
            return remainingCount * 1000.0 / Math.max(1, endMillis - firstCommitMillis);
        }
    }

    private BackfillBenchmark(
            BenchmarkEnvironment environment, TemporaryPipeline temporaryPipeline, JournalReader journal) {
        this.environment = environment;
        this.temporaryPipeline = temporaryPipeline;
        this.journal = journal;
    }

    /** Returns the report. {@code rate} is that of the live load, in events per second. */
    public static String measure(BenchmarkEnvironment environment, InputDataset input, int rate) throws IOException {
        try (RedisFixture redis = new RedisFixture(environment);
                TemporaryPipeline temporaryPipeline =
                        redis.target().createPipeline(input.formatSourceYaml(DatasetProfile.PLAIN), METRICS);
                JournalReader journal = JournalReader.open(temporaryPipeline.clients(), temporaryPipeline.pipeline())) {
            return new BackfillBenchmark(environment, temporaryPipeline, journal).run(redis, input, rate);
        }
    }

    private String run(RedisFixture redis, InputDataset input, int rate) {
        System.err.println("Writing " + input + "...");
        long finalWatermarkMillis = input.load(temporaryPipeline.pipeline());
        long startMillis = System.currentTimeMillis();
        try (ChildProcess up = redis.startEventdUp(temporaryPipeline);
                LiveLoad load = new LiveLoad(redis, temporaryPipeline, FreshnessCase.WINDOWS)) {
            CheckpointProgress first = waitForProgress(up, _ -> true);
            long firstCommitMillis = System.currentTimeMillis();
            waitForProgress(up, progress -> input.isCoveredBy(progress, finalWatermarkMillis));
            long remainingCount = input.recordCount() - first.counters().recordsRead();
            Run fresh = new Run(startMillis, firstCommitMillis, remainingCount, System.currentTimeMillis());

            load.sendEvents(rate, WARM_UP_SECONDS);
            CompletableFuture<Run> running = CompletableFuture.supplyAsync(() -> runBackfill(up));
            while (!running.isDone()) {
                load.sendEvents(rate, 1);
            }
            Run backfill = running.join();
            // The last probes of the backfill reach Redis in the meantime.
            load.sendEvents(rate, WARM_UP_SECONDS);
            requireEqualGenerations(finalWatermarkMillis);
            return "### Backfill\n\n%s, and a live load of %s events per second during the backfill.\n\n%s\n%s"
                    .formatted(
                            input,
                            SampleStatistics.formatInteger(rate),
                            formatRates(fresh, backfill),
                            formatFreshness(load, backfill));
        }
    }

    private Run runBackfill(ChildProcess up) {
        long startMillis = System.currentTimeMillis();
        try (ChildProcess command = environment
                .launcher()
                .startEventd(
                        "backfill",
                        temporaryPipeline.directory(),
                        "backfill",
                        temporaryPipeline.file(),
                        METRIC_NAME,
                        "--data",
                        temporaryPipeline.dataDirectory())) {
            CheckpointProgress first =
                    waitForProgress(command, progress -> !progress.backfills().isEmpty());
            long firstCommitMillis = System.currentTimeMillis();
            waitForProgress(up, progress -> progress.backfills().isEmpty());
            long endMillis = System.currentTimeMillis();
            Measurements.waitForSuccessfulExit(command);
            long remainingCount =
                    OffsetRange.countOffsets(first.backfills().getFirst().unreadRanges());
            return new Run(startMillis, firstCommitMillis, remainingCount, endMillis);
        }
    }

    private CheckpointProgress waitForProgress(ChildProcess process, Predicate<CheckpointProgress> condition) {
        AtomicReference<@Nullable CheckpointProgress> last = new AtomicReference<>();
        Measurements.waitUntil(process, () -> {
            CheckpointProgress progress = journal.poll().getCommittedProgress();
            last.set(progress);
            return progress != null && condition.test(progress);
        });
        return requireNonNull(last.get());
    }

    private void requireEqualGenerations(long finalWatermarkMillis) {
        List<Map<String, @Nullable String>> payloadsByGeneration = List.of(new HashMap<>(), new HashMap<>());
        try (TopicReader reader = TopicReader.open(temporaryPipeline.clients())) {
            reader.read(
                    reader.listPartitions(temporaryPipeline.pipeline().metricsTopic()),
                    TopicReader.EndOffsetMode.LAST_STABLE_OFFSET,
                    record -> {
                        MetricRecord result = MetricRecord.parse(record.value());
                        if (result.metric().equals(METRIC_NAME)
                                && requireNonNull(result.windowEnd()) < finalWatermarkMillis) {
                            payloadsByGeneration
                                    .get(result.generation() - 1)
                                    .put(result.windowStart() + ":" + result.dimensionValue(), result.payload());
                        }
                    });
        }
        if (payloadsByGeneration.getFirst().isEmpty()
                || !payloadsByGeneration.getFirst().equals(payloadsByGeneration.getLast())) {
            throw new FatalException(
                    "The backfill's results of " + METRIC_NAME + " differ from those of the fresh run.");
        }
    }

    private static MarkdownTable formatRates(Run fresh, Run backfill) {
        MarkdownTable table = new MarkdownTable(
                "Run",
                "Until the first commit, ms",
                "In all, ms",
                "Events/s after the first commit",
                "% of the fresh run");
        for (Run run : List.of(fresh, backfill)) {
            table.addRow(
                    run.equals(fresh) ? "fresh" : "backfill",
                    run.firstCommitMillis - run.startMillis,
                    run.endMillis - run.startMillis,
                    run.computeRate(),
                    100 * run.computeRate() / Math.max(1, fresh.computeRate()));
        }
        return table;
    }

    private static MarkdownTable formatFreshness(LiveLoad load, Run backfill) {
        MarkdownTable table =
                new MarkdownTable("Probes sent while", "Results", "Median, ms", "99th percentile, ms", "Maximum, ms");
        addFreshnessRow(
                table, "the job restarts", load.listLatencies(backfill.startMillis, backfill.firstCommitMillis));
        addFreshnessRow(table, "the backfill runs", load.listLatencies(backfill.firstCommitMillis, backfill.endMillis));
        return table;
    }

    private static void addFreshnessRow(MarkdownTable table, String period, List<Latency> allLatencies) {
        SampleStatistics latencies = SampleStatistics.of(
                allLatencies.stream()
                        .filter(latency -> latency.metric().equals(LiveLoad.PROBE_METRIC_NAME))
                        .toList(),
                Latency::millis);
        table.addRow(
                period,
                SampleStatistics.formatInteger(latencies.count()),
                latencies.median(),
                latencies.quantile(0.99),
                latencies.quantile(1));
    }
}
