package io.eventd.bench.endtoend;

import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.report.MarkdownTable;
import io.eventd.bench.report.SampleStatistics;
import io.eventd.bench.workload.InputDataset;
import io.eventd.bench.workload.Workload;
import io.eventd.cli.generate.DefaultPipeline;
import io.eventd.embedded.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Times commands from process start to successful exit. */
public final class CommandLatencyBenchmark {
    private static final int SMALL_FILE_EVENTS = 1000;
    private static final int EVENTS_PER_MINUTE = 1_000_000;

    private final BenchmarkEnvironment environment;
    private final int rounds;
    private final MarkdownTable table = new MarkdownTable("Command", "Seconds", "Events/s");

    private CommandLatencyBenchmark(BenchmarkEnvironment environment, int rounds) {
        this.environment = environment;
        this.rounds = rounds;
    }

    public static String measure(BenchmarkEnvironment environment, int events, int rounds) throws IOException {
        CommandLatencyBenchmark benchmark = new CommandLatencyBenchmark(environment, rounds);
        InputDataset input = Workload.DEFAULT.createDataset(events, EVENTS_PER_MINUTE);
        try (RedisFixture redis = new RedisFixture(environment);
                TemporaryPipeline temporaryPipeline = redis.target().createPipeline(Workload.DEFAULT, input)) {
            benchmark.timeCommand("`--help`", 0, "--help");
            benchmark.timeCommand("`check`", 0, "check", temporaryPipeline.file());
            // Without the benchmark's Flink options, because `run` has its own defaults.
            Path defaultPipelineFile = Files.writeString(
                    temporaryPipeline.directory().resolve(DefaultPipeline.FILE_NAME), DefaultPipeline.readYaml());
            benchmark.timeCommand(
                    "`run` on 1,000 events",
                    0,
                    "run",
                    defaultPipelineFile,
                    Workload.DEFAULT
                            .createDataset(SMALL_FILE_EVENTS, EVENTS_PER_MINUTE)
                            .writeFile(temporaryPipeline.directory()));
            long finalWatermarkMillis = input.load(temporaryPipeline.pipeline());
            try (ChildProcess up = redis.startEventdUp(temporaryPipeline)) {
                RedisFixture.waitForWatermark(up, temporaryPipeline, finalWatermarkMillis);
            }
            benchmark.timeCommand("`audit`", events, "audit", temporaryPipeline.file());
            benchmark.timeCommand(
                    "`send`", events, "send", temporaryPipeline.file(), input.writeFile(temporaryPipeline.directory()));
        }
        return "### Commands\n\nThe default pipeline. `audit` and `send` have %s events.\n\n%s"
                .formatted(SampleStatistics.formatInteger(events), benchmark.table);
    }

    private void timeCommand(String title, int events, Object... arguments) {
        List<Double> times = new ArrayList<>();
        while (times.size() < rounds) {
            times.add(environment.measureCommandSeconds(arguments));
        }
        SampleStatistics seconds = SampleStatistics.of(times, time -> time);
        System.err.println(title + ": " + seconds + " s");
        table.addRow(title, seconds, events == 0 ? "" : SampleStatistics.of(times, time -> events / time));
    }
}
