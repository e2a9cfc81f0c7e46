package io.eventd.cli;

import io.eventd.aggregator.sink.ResultSink;
import io.eventd.chaos.ChaosPlan;
import io.eventd.chaos.ChaosRun;
import io.eventd.chaos.cluster.ChaosCluster;
import io.eventd.chaos.fault.Fault;
import io.eventd.chaos.fault.FaultSchedule;
import io.eventd.chaos.fault.Faults;
import io.eventd.chaos.report.ChaosResult;
import io.eventd.chaos.report.HtmlReport;
import io.eventd.chaos.workload.MarketplaceWorkload;
import io.eventd.chaos.workload.OrderWorkload;
import io.eventd.chaos.workload.Workload;
import io.eventd.cli.load.FileWorkload;
import io.eventd.cli.load.InputFiles;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.service.TempDirectory;
import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.embedded.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "chaos",
        description = {
            "Inject faults into a cluster of real processes on a seeded schedule, then audit it.",
            "It uses a temporary Kafka, Redis and schema registry, and ignores the pipeline file's addresses."
        })
final class ChaosCommand implements Callable<Integer> {
    private static final Duration DEFAULT_DURATION = Duration.ofSeconds(150);
    private static final int DEFAULT_RATE = 150;
    private static final int MAX_DEFAULT_RATE = 5000;
    private static final String NONE = "none";

    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "PIPELINE",
            description = "Default: a pipeline that uses every feature.")
    private @Nullable Path file;

    @Parameters(
            index = "1..*",
            paramLabel = "FILE",
            description = "Events, as for `send`. Default: seeded events with the default pipeline's fields.")
    private List<Path> paths = new ArrayList<>();

    @Option(names = "--seed", paramLabel = "N", description = "The seed of the faults and the events. Default: random.")
    private long seed = ThreadLocalRandom.current().nextInt(1_000_000);

    @Option(names = "--duration", paramLabel = "TIME", description = "How long the load runs. Default: 2m30s.")
    private @Nullable Duration duration;

    @Option(
            names = "--faults",
            paramLabel = "NAME",
            split = ",",
            completionCandidates = FaultNames.class,
            description = "The faults of each round: all (the default), none, or some of ${COMPLETION-CANDIDATES}."
                    + " A prefix, such as kill-taskmanager, selects all faults that start with it.")
    private List<String> faultNames = new ArrayList<>(List.of("all"));

    @Option(
            names = "--count",
            paramLabel = "N",
            converter = ArgumentParsers.PositiveIntConverter.class,
            description = "Inject this many faults, instead of running for a duration.")
    private @Nullable Integer count;

    @Option(
            names = "--rate",
            paramLabel = "N",
            converter = ArgumentParsers.PositiveIntConverter.class,
            description =
                    "Events per second. Default: 150, or the rate that spreads the files over the run, up to 5000.")
    private @Nullable Integer rate;

    @Option(names = "--report", paramLabel = "FILE", description = "The HTML report. Default: chaos-<seed>.html.")
    private @Nullable Path report;

    static final class FaultNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Faults.listNames().iterator();
        }
    }

    @Override
    public Integer call() throws IOException {
        if (count != null && duration != null) {
            throw new UsageException("Specify --count or --duration, not both.");
        }
        Duration runDuration = Objects.requireNonNullElse(duration, DEFAULT_DURATION);
        if (runDuration.toSeconds() < 1) {
            throw new UsageException("--duration must be at least 1s.");
        }
        Iterator<Fault.Named> faults = FaultSchedule.streamRounds(selectFaults(), seed)
                .limit(Objects.requireNonNullElse(count, Integer.MAX_VALUE))
                .iterator();
        Pipeline pipeline =
                file == null ? MarketplaceWorkload.parsePipeline() : PipelineFile.read(file, System.getenv());
        if (file != null && paths.isEmpty() && pipeline.sources().stream().anyMatch(source -> source.table() != null)) {
            throw new UsageException(
                    "The pipeline has a table, for which no rows can be generated. Specify a file for each input topic.");
        }
        ArgumentParsers.requireReadable(paths);
        Path reportFile = Objects.requireNonNullElse(report, Path.of("chaos-" + seed + ".html"));
        ArgumentParsers.requireWritable(
                reportFile,
                Stream.concat(Stream.ofNullable(file), paths.stream()).toList());

        double eventsPerSecond =
                rate != null ? rate : paths.isEmpty() ? DEFAULT_RATE : computeRateForFiles(pipeline, runDuration);
        try (InputFiles files = InputFiles.open(paths, pipeline)) {
            return run(
                    new ChaosPlan(
                            paths.isEmpty() ? createWorkload(pipeline, eventsPerSecond) : new FileWorkload(files),
                            eventsPerSecond,
                            seed,
                            faults,
                            Optional.ofNullable(count == null ? runDuration : null)),
                    reportFile);
        }
    }

    private Workload createWorkload(Pipeline pipeline, double eventsPerSecond) {
        return file == null
                ? new MarketplaceWorkload(seed, eventsPerSecond)
                : new OrderWorkload(pipeline.sources(), seed, eventsPerSecond);
    }

    private List<Fault.Named> selectFaults() {
        List<Fault.Named> faults = new ArrayList<>();
        for (String name : faultNames) {
            List<Fault.Named> applicable = resolveFaults(name)
                    .filter(fault -> file == null || !Faults.needsBuiltInWorkload(fault))
                    .toList();
            if (applicable.isEmpty() && !name.equals(NONE)) {
                throw new UsageException("The fault " + name + " needs the built-in pipeline. Omit PIPELINE.");
            }
            faults.addAll(applicable);
        }
        return faults;
    }

    private int run(ChaosPlan plan, Path reportFile) throws IOException {
        String yaml = file == null ? MarketplaceWorkload.readPipelineYaml() : Files.readString(file);
        AtomicBoolean keepFiles = new AtomicBoolean();
        try (ResourceScope scope = ResourceScope.forTask()) {
            TempDirectory tempDirectory = TempDirectory.create();
            scope.register(() -> {
                if (!keepFiles.get()) {
                    tempDirectory.close();
                }
            });
            print("Seed " + seed + ".");
            Terminal.printInfo("Starting Kafka, Redis, a JobManager, two TaskManagers and two projectors.");
            ChaosCluster cluster = scope.await(scope.startAsync(() -> new ChaosCluster(
                    yaml,
                    file == null ? MarketplaceWorkload.FILE_NAME : file.toString(),
                    (options, arguments) -> ChildProcess.buildJavaCommand(
                            Eventd.class.getName(), ChildProcess.addAotCacheOptions(options), arguments),
                    tempDirectory.path())));
            if (!plan.faults().hasNext()) {
                // The short timeout serves only the faults, and would fail a job over that the load saturates.
                cluster.setTransactionTimeout(ResultSink.DEFAULT_TRANSACTION_TIMEOUT);
            }
            ChaosResult result = ChaosRun.run(plan, cluster, ChaosCommand::print);
            // A signal handler holds this lock until the process exits, so failures caused by the shutdown are not
            // reported.
            synchronized (scope) {
                keepFiles.set(!result.passed());
                print(result.toString());
                Files.writeString(reportFile, HtmlReport.render(result));
            }
            Terminal.printInfo("The report is in " + reportFile + "."
                    + (result.passed() ? "" : " The logs and the data are kept in " + tempDirectory.path() + "."));
            return result.passed() ? 0 : 1;
        }
    }

    private static Stream<Fault.Named> resolveFaults(String name) {
        if (name.matches("\\d+")) {
            throw new UsageException("--faults expects fault names. For a number of faults, use --count " + name + ".");
        }
        List<Fault.Named> matches = Faults.findMatching(name);
        if (matches.isEmpty() && !name.equals(NONE)) {
            ArgumentParsers.requireOneOf("fault", name, Faults.listNames());
        }
        return matches.stream();
    }

    /** Spreads the files over the whole run, because a fault injected after the last event tests little. */
    private double computeRateForFiles(Pipeline pipeline, Duration runDuration) {
        if (!paths.stream().allMatch(Files::isRegularFile)) {
            throw new UsageException(
                    "The events in a pipe cannot be counted in advance. Specify --rate, or a regular file.");
        }
        try (InputFiles files = InputFiles.open(paths, pipeline)) {
            long eventCount = Stream.generate(new FileWorkload(files)::next)
                    .takeWhile(Objects::nonNull)
                    .limit(MAX_DEFAULT_RATE * runDuration.toSeconds())
                    .count();
            if (eventCount == 0) {
                throw new UsageException("The files contain no events.");
            }
            return (double) eventCount / runDuration.toSeconds();
        }
    }

    private static void print(String text) {
        text.lines().map(DisplayFormats::escapeControlCharacters).forEach(Terminal::printLine);
        Terminal.flush();
    }
}
