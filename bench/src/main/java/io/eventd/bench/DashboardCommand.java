package io.eventd.bench;

import io.eventd.bench.endtoend.DashboardBenchmark;
import io.eventd.bench.environment.BenchmarkEnvironment;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "dashboard",
        description = "Time the read API on large windows, and what SSE clients cost the projector.")
final class DashboardCommand implements Callable<Integer> {
    @Option(
            names = "--rounds",
            description =
                    "The number of projector measurements, each with and without SSE clients. 0 times only the views.")
    private int rounds = 25;

    @Override
    public Integer call() throws IOException {
        try (BenchmarkEnvironment environment = BenchmarkEnvironment.start(null)) {
            System.out.println(environment.describe());
            System.out.println(DashboardBenchmark.measure(environment, rounds));
        }
        return 0;
    }
}
