package io.eventd.bench;

import io.eventd.bench.endtoend.EndToEndLatencyBenchmark;
import io.eventd.bench.endtoend.FreshnessCase;
import io.eventd.bench.environment.BenchmarkEnvironment;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "freshness",
        description = "Measure the latency from an event to its result in Redis, under a steady load.")
final class FreshnessCommand implements Callable<Integer> {
    @Option(names = "--rate", description = "Events per second.")
    private int rate = 50_000;

    @Option(names = "--seconds", description = "How long to measure at each checkpoint interval, after warming up.")
    private int seconds = 120;

    @Option(names = "--checkpoints", split = ",", paramLabel = "INTERVAL", description = "The checkpoint intervals.")
    private List<String> intervals = List.of("1s", "200ms");

    @Option(names = "--cases", split = ",", paramLabel = "NAME", description = "Of ${COMPLETION-CANDIDATES}.")
    private List<FreshnessCase> cases = List.of(FreshnessCase.values());

    @Override
    public Integer call() throws IOException {
        try (BenchmarkEnvironment environment = BenchmarkEnvironment.start(null)) {
            System.out.println(environment.describe());
            for (FreshnessCase freshnessCase : cases) {
                System.out.println(
                        EndToEndLatencyBenchmark.measure(environment, freshnessCase, rate, seconds, intervals));
            }
        }
        return 0;
    }
}
