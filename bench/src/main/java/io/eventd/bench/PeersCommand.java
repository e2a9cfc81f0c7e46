package io.eventd.bench;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.eventd.bench.comparison.ComparisonBenchmark;
import io.eventd.bench.comparison.ComparisonReport;
import io.eventd.bench.comparison.ComparisonSummary;
import io.eventd.bench.comparison.LoadedInput;
import io.eventd.bench.comparison.SystemUnderTest;
import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.workload.InputDataset;
import io.eventd.bench.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "peers",
        description = "Time eventd and the baselines from Kafka to committed Kafka, and compare their results.")
final class PeersCommand implements Callable<Integer> {
    @Option(names = "--workloads", split = ",", paramLabel = "NAME", description = "Of ${COMPLETION-CANDIDATES}.")
    private List<Workload> workloads = List.of(Workload.values());

    @Option(
            names = "--contenders",
            split = ",",
            paramLabel = "NAME",
            description = "Of ${COMPLETION-CANDIDATES}. eventd always runs, as the others are compared with it.")
    private List<SystemUnderTest> systems = List.of(SystemUnderTest.values());

    @Mixin
    private InputOptions inputOptions;

    @Option(names = "--rounds", description = "The number of runs of each system.")
    private int rounds = 3;

    @Option(
            names = "--limit",
            paramLabel = "SECONDS",
            description = "Stop a baseline after this timeout, and exclude it from later rounds.")
    private int timeoutSeconds = 300;

    @Option(names = "--chart", paramLabel = "FILE", description = "Write an SVG chart of the speed-ups.")
    private @Nullable Path chartFile;

    @Option(names = "--jfr", paramLabel = "DIR", description = "Record eventd's runs there, with Java Flight Recorder.")
    private @Nullable Path recordingDirectory;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Set<SystemUnderTest> selectedSystems =
                EnumSet.of(SystemUnderTest.EVENTD, systems.toArray(SystemUnderTest[]::new));
        ComparisonSummary summary = new ComparisonSummary();
        try (BenchmarkEnvironment environment = BenchmarkEnvironment.start(recordingDirectory)) {
            System.out.println(environment.describe());
            ComparisonBenchmark.warmUp(environment, selectedSystems);
            for (var group : groupWorkloadsByInput().entrySet()) {
                try (var input = LoadedInput.load(environment, group.getValue().getFirst(), group.getKey())) {
                    for (Workload workload : group.getValue()) {
                        var benchmark = new ComparisonBenchmark(
                                environment,
                                workload,
                                inputOptions.createDataset(workload),
                                input,
                                Duration.ofSeconds(timeoutSeconds));
                        publishReport(benchmark.run(selectedSystems, rounds), summary);
                    }
                }
            }
        }
        System.out.println(summary.toMarkdown());
        return summary.hasNoFailures() ? 0 : 1;
    }

    private Map<InputDataset, List<Workload>> groupWorkloadsByInput() {
        return workloads.stream()
                .collect(groupingBy(
                        workload -> inputOptions.createDataset(workload).withRelatedTopics(),
                        LinkedHashMap::new,
                        toList()));
    }

    /** The chart is rewritten after each workload, so that an interrupted benchmark leaves one. */
    private void publishReport(ComparisonReport report, ComparisonSummary summary) throws IOException {
        System.out.println(report.toMarkdown());
        summary.add(report);
        if (chartFile != null) {
            Files.writeString(chartFile, summary.toSvg());
        }
    }
}
