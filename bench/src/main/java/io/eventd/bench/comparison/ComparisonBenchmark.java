package io.eventd.bench.comparison;

import io.eventd.bench.baseline.BaselineJobSpec;
import io.eventd.bench.baseline.DecodeOnlyBaseline;
import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.environment.CheckpointStats;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.workload.InputDataset;
import io.eventd.bench.workload.Workload;
import io.eventd.core.FatalException;
import io.eventd.core.config.Metric;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.embedded.ChildProcess;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.TopicAdmin;
import io.eventd.kafka.TopicReader;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs each system on one workload in turn. Every run must produce the results of eventd's first run. */
public final class ComparisonBenchmark {
    private static final Duration NO_TIMEOUT = Duration.ofDays(1);
    private static final int WARM_UP_EVENT_COUNT = 200_000;
    private static final int WARM_UP_EVENTS_PER_MINUTE = 50_000;

    private final BenchmarkEnvironment environment;
    private final Workload workload;
    private final InputDataset input;
    private final Duration timeout;
    private final long finalWatermarkMillis;
    private @Nullable NormalizedResults expected;

    /** {@code loadedInput} must include the topics of {@code input}. */
    public ComparisonBenchmark(
            BenchmarkEnvironment environment,
            Workload workload,
            InputDataset input,
            LoadedInput loadedInput,
            Duration timeout) {
        this.environment = environment;
        this.workload = workload;
        this.input = input;
        this.finalWatermarkMillis = loadedInput.finalWatermarkMillis();
        this.timeout = timeout;
    }

    /**
     * Runs eventd on a small input, so that the first timed run does not pay for JIT compilation in the broker. Then
     * trains the AOT caches that {@code systems} lack, on the same input.
     */
    public static void warmUp(BenchmarkEnvironment environment, Set<SystemUnderTest> systems)
            throws IOException, InterruptedException {
        InputDataset input = Workload.DEFAULT.createDataset(WARM_UP_EVENT_COUNT, WARM_UP_EVENTS_PER_MINUTE);
        try (LoadedInput loadedInput = LoadedInput.load(environment, Workload.DEFAULT, input)) {
            var benchmark = new ComparisonBenchmark(environment, Workload.DEFAULT, input, loadedInput, NO_TIMEOUT);
            benchmark.runUntimed(SystemUnderTest.EVENTD);
            for (SystemUnderTest system : systems) {
                if (benchmark.needsAotTraining(system.getTrainedSystem())) {
                    benchmark.runUntimed(system.getTrainedSystem());
                }
            }
        }
    }

    /** eventd must be the first of the systems. */
    public ComparisonReport run(Set<SystemUnderTest> systems, int rounds) throws IOException, InterruptedException {
        ComparisonReport report = new ComparisonReport(workload, input);
        for (int round = 1; round <= rounds; round++) {
            for (SystemUnderTest system : systems) {
                if (system.supports(workload)
                        && report.hasFinishedAllRuns(system)
                        && (system == SystemUnderTest.EVENTD || expected != null)) {
                    RunResult result = runOnce(system);
                    System.err.println(workload + ", round " + round + ", " + system + ": " + result);
                    report.add(system, result, expected == null ? 0 : expected.size());
                }
            }
        }
        return report;
    }

    private void runUntimed(SystemUnderTest system) throws IOException, InterruptedException {
        System.err.println("Warming up " + system);
        RunResult result = runOnce(system);
        if (!(result instanceof RunResult.Finished)) {
            throw new FatalException("The warm-up of " + system + " did not finish: " + result);
        }
        if (needsAotTraining(system)) {
            throw new FatalException(system + " wrote no AOT cache. Set EVENTD_AOT_CACHE=off to run without caches.");
        }
    }

    private boolean needsAotTraining(SystemUnderTest system) {
        return system != SystemUnderTest.EVENTD
                && environment
                        .launcher()
                        .needsAotTraining(system.getTrainedSystem().toString());
    }

    private RunResult runOnce(SystemUnderTest system) throws IOException, InterruptedException {
        try (TemporaryPipeline temporaryPipeline = environment.target().createPipeline(workload, input);
                TopicReader reader = TopicReader.open(temporaryPipeline.clients())) {
            TopicAdmin.createOrUpdateTopics(temporaryPipeline.pipeline());
            BaselineJobSpec job = BaselineJobSpec.of(temporaryPipeline.pipeline(), workload);
            job.write(temporaryPipeline.directory());
            CompletionDetector detector = createDetector(system, reader, job);
            // Collect garbage and flush dirty pages from the previous run, which would otherwise take a core from this
            // one.
            System.gc();
            new ProcessBuilder("sync").inheritIO().start().waitFor();
            long startNanos = System.nanoTime();
            try (ChildProcess process = system.start(environment.launcher(), temporaryPipeline, workload)) {
                RunResult result = detector.waitForCompletion(
                        process,
                        startNanos,
                        system.isBaseline() ? timeout : NO_TIMEOUT,
                        results -> findMismatch(system, temporaryPipeline, results));
                if (result instanceof RunResult.Failed) {
                    System.err.println(process.readLogTail());
                }
                if (result instanceof RunResult.Finished finished && system.hasCheckpoints()) {
                    expected = expected == null ? detector.results() : expected;
                    var maxCheckpointBytes = CheckpointStats.fetchHistory(temporaryPipeline.restPort()).stream()
                            .mapToLong(CheckpointStats::fullBytes)
                            .max();
                    result = new RunResult.Finished(
                            finished.seconds(),
                            finished.cpuSeconds(),
                            finished.peakResidentBytes(),
                            maxCheckpointBytes);
                }
                if (needsAotTraining(system)) {
                    // The JVM writes the cache after SIGTERM, which takes longer than close() waits.
                    ProcessHandle.of(process.pid()).ifPresent(ProcessHandle::destroy);
                    process.onExit().join();
                } else if (system != SystemUnderTest.EVENTD) {
                    process.kill();
                }
                return result;
            }
        }
    }

    private CompletionDetector createDetector(SystemUnderTest system, TopicReader reader, BaselineJobSpec job) {
        if (workload.hasQueryFiles() && system.isFlinkSql()) {
            Metric metric = job.pipeline().metrics().getFirst();
            return new CompletionDetector(reader, job.resultsTopic(), (results, row) -> results.addRow(metric, row));
        }
        if (workload != Workload.TRAILING) {
            return new CompletionDetector(reader, job.resultsTopic(), NormalizedResults::add);
        }
        String topic = system == SystemUnderTest.EVENTD ? job.pipeline().totalsTopic() : job.resultsTopic();
        return new CompletionDetector(reader, topic, NormalizedResults::addTrailing);
    }

    private Optional<String> findMismatch(
            SystemUnderTest system, TemporaryPipeline temporaryPipeline, NormalizedResults results) {
        if (system == SystemUnderTest.DECODE) {
            NormalizedResults expectedCount = new NormalizedResults();
            expectedCount.add(DecodeOnlyBaseline.formatResult(input.recordCount()));
            return results.findDifference(expectedCount);
        }
        if (expected != null) {
            return results.findDifference(expected);
        }
        CheckpointProgress progress = JournalReader.read(temporaryPipeline.clients(), temporaryPipeline.pipeline())
                .getCommittedProgress();
        if (progress == null || !input.isCoveredBy(progress, finalWatermarkMillis)) {
            return Optional.of("the committed progress does not cover the input: " + progress);
        }
        if (progress.counters().deadLetters() > 0 || results.size() == 0) {
            return Optional.of(results.size() + " results, with event counters " + progress.counters());
        }
        return Optional.empty();
    }
}
