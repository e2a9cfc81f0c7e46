package io.eventd.bench;

import io.eventd.bench.endtoend.BackfillBenchmark;
import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.workload.Workload;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "backfill",
        description =
                "Compare the rate of a backfill with that of a fresh run, and measure the freshness of another metric.")
final class BackfillCommand implements Callable<Integer> {
    @Mixin
    private InputOptions inputOptions;

    @Option(names = "--rate", description = "Events per second of the live load.")
    private int rate = 10_000;

    @Override
    public Integer call() throws IOException {
        try (BenchmarkEnvironment environment = BenchmarkEnvironment.start(null)) {
            System.out.println(environment.describe());
            System.out.println(
                    BackfillBenchmark.measure(environment, inputOptions.createDataset(Workload.DEFAULT), rate));
        }
        return 0;
    }
}
