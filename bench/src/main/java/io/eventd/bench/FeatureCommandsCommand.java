package io.eventd.bench;

import io.eventd.bench.endtoend.FeatureCommandBenchmark;
import io.eventd.bench.environment.BenchmarkEnvironment;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "feature-commands", description = "Time each feature through run, up and audit.")
final class FeatureCommandsCommand implements Callable<Integer> {
    @Mixin
    private FeatureOptions options;

    @Option(names = "--events", description = "How many events each command reads.")
    private int events = 1_000_000;

    @Override
    public Integer call() throws IOException {
        try (BenchmarkEnvironment environment = BenchmarkEnvironment.start(null)) {
            System.out.println(environment.describe());
            System.out.println(FeatureCommandBenchmark.measure(environment, options.features, options.keys, events));
        }
        return 0;
    }
}
