package io.eventd.bench;

import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.feature.FeatureJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "features",
        description = "Time each feature at two sizes, and checkpoints as state grows, in a 1 GiB heap.")
final class FeaturesCommand implements Callable<Integer> {
    @Mixin
    private FeatureOptions options;

    @Option(
            names = "--events",
            description = "The base event count; the large run has ten times as many. 0 skips the features.")
    private int events = 300_000;

    @Option(
            names = "--users",
            description = "Distinct users in one group; the top N has a fifth as many groups. 0 skips both.")
    private int users = 5_000_000;

    @Option(names = "--jfr", paramLabel = "DIR", description = "Record the run there, with Java Flight Recorder.")
    private @Nullable Path recordingDirectory;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (BenchmarkEnvironment environment = BenchmarkEnvironment.start(recordingDirectory)) {
            System.out.println(environment.describe());
            System.out.println(FeatureJvm.run(environment, options.features, options.keys, events, users));
        }
        return 0;
    }
}
