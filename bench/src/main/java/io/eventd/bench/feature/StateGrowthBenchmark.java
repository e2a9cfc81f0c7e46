package io.eventd.bench.feature;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.eventd.bench.environment.BenchmarkTarget;
import io.eventd.bench.environment.CheckpointStats;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.report.MarkdownTable;
import io.eventd.bench.report.SampleStatistics;
import io.eventd.bench.workload.InputDataset;
import io.eventd.cli.generate.EventRateScheduler;
import io.eventd.cli.load.TopicWriter;
import io.eventd.core.FatalException;
import io.eventd.core.result.MetricRecord;
import io.eventd.kafka.TopicAdmin;
import io.eventd.kafka.TopicReader;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;

/** Measures checkpoint cost under a constant low update rate, with a large state and with one ten times as large. */
final class StateGrowthBenchmark {
    private static final int UPDATES_PER_SECOND = 1000;
    private static final int UPDATE_SECONDS = 7;

    private final TemporaryPipeline temporaryPipeline;
    private final TopicWriter writer;
    private final SplittableRandom random = new SplittableRandom(1);
    private final long eventTimeMillis =
            Instant.now().truncatedTo(ChronoUnit.HOURS).toEpochMilli();
    private int userCount;
    private long eventCount;

    private StateGrowthBenchmark(TemporaryPipeline temporaryPipeline, TopicWriter writer) {
        this.temporaryPipeline = temporaryPipeline;
        this.writer = writer;
    }

    static String measure(BenchmarkTarget target, int users) throws IOException {
        MarkdownTable table = new MarkdownTable(
                "State",
                "Size",
                "Checkpoint, ms",
                "Written per checkpoint, KiB",
                "Full checkpoint, MiB",
                "Peak heap, MiB",
                "Peak RSS, MiB");
        measureGrowth(target, table, "distinct", "values: {users: count(distinct userId)}", users);
        measureGrowth(
                target, table, "top-n", "by: userId, values: {total: sum(amount)}, top: {n: 10, by: total}", users / 5);
        return """
                ### Checkpoints as state grows

                One live window of an hour: distinct users in one group, and a top ten of groups. \
                At each size %s events per second arrive, half of them from new users.

                %s""".formatted(SampleStatistics.formatInteger(UPDATES_PER_SECOND), table);
    }

    private static void measureGrowth(
            BenchmarkTarget target, MarkdownTable table, String name, String settings, int size) throws IOException {
        String metrics = "growing: {window: 1h, emit: live, " + settings + "}";
        try (TemporaryPipeline temporaryPipeline =
                        target.createPipeline("topics: [in-" + name + "], time: {field: eventTime}", metrics);
                TopicWriter writer = new TopicWriter(temporaryPipeline.pipeline())) {
            TopicAdmin.createInputTopics(temporaryPipeline.pipeline(), InputDataset.PARTITIONS);
            StateGrowthBenchmark benchmark = new StateGrowthBenchmark(temporaryPipeline, writer);
            try (AggregatorRun run = new AggregatorRun(temporaryPipeline)) {
                for (int stateSize : List.of(size / 10, size)) {
                    System.err.println(name + ": growing to " + SampleStatistics.formatInteger(stateSize));
                    List<CheckpointStats> checkpoints = benchmark.measureCheckpointsAtSize(stateSize, run);
                    table.addRow(
                            name,
                            SampleStatistics.formatInteger(stateSize),
                            SampleStatistics.of(checkpoints, CheckpointStats::durationMillis),
                            SampleStatistics.of(checkpoints, checkpoint -> checkpoint.writtenBytes() / 1024.0),
                            SampleStatistics.of(checkpoints, CheckpointStats::fullBytes)
                                            .quantile(1)
                                    / SampleStatistics.MIB,
                            run.peakHeapBytes() / SampleStatistics.MIB,
                            run.peakResidentBytes() / SampleStatistics.MIB);
                }
                benchmark.checkLastResult();
            }
        }
    }

    private List<CheckpointStats> measureCheckpointsAtSize(int size, AggregatorRun run) throws IOException {
        while (userCount < size) {
            writeEvent(userCount++);
        }
        waitUntilCommitted(run);
        // A checkpoint in the first second would cover only part of a second's events.
        long from = System.currentTimeMillis() + 1000;
        EventRateScheduler.forWallClock((long) UPDATE_SECONDS * UPDATES_PER_SECOND, UPDATES_PER_SECOND)
                .emitEvents(now -> writeEvent(eventCount % 2 == 0 ? userCount++ : random.nextInt(userCount)), () -> {});
        long to = System.currentTimeMillis();
        waitUntilCommitted(run);
        return CheckpointStats.fetchHistory(temporaryPipeline.restPort()).stream()
                .filter(checkpoint -> checkpoint.triggeredAtMillis() >= from && checkpoint.triggeredAtMillis() <= to)
                .toList();
    }

    private void writeEvent(int user) {
        String json = "{\"eventTime\":" + eventTimeMillis + ",\"userId\":\"user-" + user + "\",\"amount\":"
                + random.nextInt(1_000_000) + "}";
        writer.writeGeneratedEvent(temporaryPipeline.inputTopic(), null, json.getBytes(US_ASCII));
        eventCount++;
    }

    private void waitUntilCommitted(AggregatorRun run) {
        writer.flush();
        run.waitForProgress(progress -> progress.counters().recordsRead() == eventCount);
    }

    private void checkLastResult() {
        List<MetricRecord> versions = new ArrayList<>();
        try (TopicReader reader = TopicReader.open(temporaryPipeline.clients())) {
            reader.read(
                    reader.listPartitions(temporaryPipeline.pipeline().metricsTopic()),
                    TopicReader.EndOffsetMode.LAST_STABLE_OFFSET,
                    record -> versions.add(MetricRecord.parse(record.value())));
        }
        MetricRecord last = versions.stream()
                .max(Comparator.comparingLong(MetricRecord::events))
                .orElseThrow();
        boolean hasTopN = temporaryPipeline.pipeline().metrics().getFirst().top() != null;
        if (last.events() != eventCount || (!hasTopN && !("{\"users\":" + userCount + "}").equals(last.payload()))) {
            throw new FatalException(
                    "After " + eventCount + " events from " + userCount + " users the result is " + last);
        }
    }
}
