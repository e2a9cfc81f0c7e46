package io.eventd.bench;

import io.eventd.bench.endtoend.ExpiryBenchmark;
import io.eventd.bench.environment.BenchmarkEnvironment;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "expiry",
        description =
                "Fill a trailing window with groups in a 1 GiB heap, let them expire, and verify that none is left.")
final class ExpiryCommand implements Callable<Integer> {
    @Option(names = "--groups", description = "How many groups have events in all three horizons at once.")
    private int groupCount = 5_000_000;

    @Override
    public Integer call() throws IOException {
        try (BenchmarkEnvironment environment = BenchmarkEnvironment.start(null)) {
            System.out.println(environment.describe());
            System.out.println(ExpiryBenchmark.measure(environment, groupCount));
        }
        return 0;
    }
}
