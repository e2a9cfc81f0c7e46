package io.eventd.bench.endtoend;

import static java.util.Objects.requireNonNull;

import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.environment.Measurements;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.report.MarkdownTable;
import io.eventd.bench.report.SampleStatistics;
import io.eventd.bench.workload.InputDataset;
import io.eventd.bench.workload.Workload;
import io.eventd.core.FatalException;
import io.eventd.core.result.MetricRecord;
import io.eventd.embedded.ChildProcess;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.TopicReader;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import io.lettuce.core.RedisFuture;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Measures Redis write throughput for the default pipeline: the projector alone, a rebuild, plain SETEX of the same
 * results, and end to end.
 */
public final class ProjectorThroughputBenchmark {
    private static final int BATCH_SIZE = 1000;
    private static final int BATCHES_IN_FLIGHT = 4;
    private static final long TTL_SECONDS = 300;

    private final BenchmarkEnvironment environment;
    private final RedisFixture redis;
    private final InputDataset input;
    private long finalWatermarkMillis;

    private record Round(
            int resultCount,
            double projectorSeconds,
            double rebuildSeconds,
            double setexSeconds,
            double endToEndSeconds) {}

    private ProjectorThroughputBenchmark(BenchmarkEnvironment environment, RedisFixture redis, InputDataset input) {
        this.environment = environment;
        this.redis = redis;
        this.input = input;
    }

    public static String measure(BenchmarkEnvironment environment, InputDataset input, int rounds) throws IOException {
        List<Round> measuredRounds = new ArrayList<>();
        try (RedisFixture redis = new RedisFixture(environment)) {
            ProjectorThroughputBenchmark benchmark = new ProjectorThroughputBenchmark(environment, redis, input);
            try (TemporaryPipeline loadingPipeline = benchmark.createPipeline()) {
                System.err.println("Loading " + input);
                benchmark.finalWatermarkMillis = input.load(loadingPipeline.pipeline());
            }
            while (measuredRounds.size() < rounds) {
                measuredRounds.add(benchmark.measureRound());
                System.err.println("In seconds: " + measuredRounds.getLast());
            }
        }
        MarkdownTable table = new MarkdownTable("Path", "Per second", "Share of SETEX, %");
        table.addRow(
                "Pipelined SETEX, results",
                SampleStatistics.of(measuredRounds, round -> round.resultCount / round.setexSeconds));
        table.addRow(
                "Projector, results",
                SampleStatistics.of(measuredRounds, round -> round.resultCount / round.projectorSeconds),
                SampleStatistics.of(measuredRounds, round -> 100 * round.setexSeconds / round.projectorSeconds));
        table.addRow(
                "Rebuild after a flush, results",
                SampleStatistics.of(measuredRounds, round -> round.resultCount / round.rebuildSeconds),
                SampleStatistics.of(measuredRounds, round -> 100 * round.setexSeconds / round.rebuildSeconds));
        table.addRow(
                "End to end with start-up, events",
                SampleStatistics.of(measuredRounds, round -> input.events() / round.endToEndSeconds));
        return "### Into Redis\n\nThe default pipeline: %s, and %s results.\n\n%s"
                .formatted(input, SampleStatistics.formatInteger(measuredRounds.getFirst().resultCount), table);
    }

    private TemporaryPipeline createPipeline() throws IOException {
        return redis.target().createPipeline(Workload.DEFAULT, input);
    }

    private Round measureRound() throws IOException {
        try (TemporaryPipeline temporaryPipeline = createPipeline()) {
            runAggregator(environment, temporaryPipeline, input, finalWatermarkMillis);
            List<MetricRecord> results = new ArrayList<>();
            Map<TopicPartition, Long> endOffsets;
            try (TopicReader reader = TopicReader.open(temporaryPipeline.clients())) {
                endOffsets = reader.read(
                        reader.listPartitions(temporaryPipeline.pipeline().metricsTopic()),
                        TopicReader.EndOffsetMode.LAST_STABLE_OFFSET,
                        record -> results.add(MetricRecord.parse(record.value())));
            }
            double projectorSeconds;
            double rebuildSeconds;
            redis.commands().flushall();
            try (ChildProcess process = environment
                            .launcher()
                            .startEventd(
                                    "projector", temporaryPipeline.directory(), "projector", temporaryPipeline.file());
                    ResultReader reader = ResultReader.open(temporaryPipeline.pipeline())) {
                Measurements.waitUntil(
                        process,
                        () -> redis.commands()
                                        .exists(new RedisKeys(temporaryPipeline
                                                        .pipeline()
                                                        .name())
                                                .offsetsKey())
                                > 0);
                projectorSeconds = timeProjection(process, reader, endOffsets, results.size());
                redis.commands().flushall();
                rebuildSeconds = timeProjection(process, reader, endOffsets, results.size());
            }
            return new Round(
                    results.size(),
                    projectorSeconds,
                    rebuildSeconds,
                    timeSetex(temporaryPipeline, results),
                    timeEndToEnd(results.size()));
        }
    }

    static void runAggregator(
            BenchmarkEnvironment environment,
            TemporaryPipeline temporaryPipeline,
            InputDataset input,
            long finalWatermarkMillis) {
        try (ChildProcess process = environment.launcher().startAggregator("aggregator", temporaryPipeline);
                JournalReader journal = JournalReader.open(temporaryPipeline.clients(), temporaryPipeline.pipeline())) {
            Measurements.waitUntil(
                    process, () -> input.isCoveredBy(journal.poll().getCommittedProgress(), finalWatermarkMillis));
        }
    }

    private double timeProjection(
            ChildProcess projector, ResultReader reader, Map<TopicPartition, Long> endOffsets, int resultCount) {
        long startNanos = System.nanoTime();
        Measurements.waitUntil(projector, () -> {
            Map<TopicPartition, Long> applied = reader.readAppliedOffsets();
            return endOffsets.entrySet().stream()
                    .allMatch(end -> applied.getOrDefault(end.getKey(), 0L) >= end.getValue());
        });
        return verifyKeyCount(Measurements.secondsSince(startNanos), resultCount);
    }

    @SuppressWarnings("deprecation") // SETEX is the plainest way to write a key with a TTL.
    private double timeSetex(TemporaryPipeline temporaryPipeline, List<MetricRecord> results) {
        RedisKeys names = new RedisKeys(temporaryPipeline.pipeline().name());
        List<String> keys = results.stream()
                .map(result -> names.resultKey(
                        result.metric(),
                        ResultNamespace.ofWindow(requireNonNull(result.windowStart())),
                        result.dimensionValue()))
                .toList();
        redis.commands().flushall();
        try (var connection = redis.client().connect()) {
            connection.setAutoFlushCommands(false);
            Deque<RedisFuture<String>> batches = new ArrayDeque<>();
            long startNanos = System.nanoTime();
            for (int sent = 1; sent <= keys.size(); sent++) {
                var reply = connection
                        .async()
                        .setex(
                                keys.get(sent - 1),
                                TTL_SECONDS,
                                results.get(sent - 1).payload());
                if (sent % BATCH_SIZE == 0 || sent == keys.size()) {
                    connection.flushCommands();
                    batches.add(reply);
                    if (batches.size() > BATCHES_IN_FLIGHT) {
                        batches.remove().toCompletableFuture().join();
                    }
                }
            }
            batches.getLast().toCompletableFuture().join();
            return verifyKeyCount(Measurements.secondsSince(startNanos), keys.size());
        }
    }

    private double timeEndToEnd(int resultCount) throws IOException {
        redis.commands().flushall();
        try (TemporaryPipeline temporaryPipeline = createPipeline()) {
            long startNanos = System.nanoTime();
            try (ChildProcess up = redis.startEventdUp(temporaryPipeline)) {
                RedisFixture.waitForWatermark(up, temporaryPipeline, finalWatermarkMillis);
                return verifyKeyCount(Measurements.secondsSince(startNanos), resultCount);
            }
        }
    }

    private double verifyKeyCount(double seconds, int resultCount) {
        long keys = redis.commands().dbsize();
        if (keys < resultCount) {
            throw new FatalException("Redis holds " + keys + " keys for " + resultCount + " results.");
        }
        return seconds;
    }
}
