package io.eventd.bench;

import io.eventd.bench.endtoend.ProjectorThroughputBenchmark;
import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "redis",
        description = "Time the projector against plain SETEX, a rebuild, and the end-to-end path into Redis.")
final class RedisCommand implements Callable<Integer> {
    @Mixin
    private InputOptions inputOptions;

    @Option(names = "--rounds", description = "The number of measurements of each path.")
    private int rounds = 3;

    @Option(names = "--jfr", paramLabel = "DIR", description = "Record eventd's runs there, with Java Flight Recorder.")
    private @Nullable Path recordingDirectory;

    @Override
    public Integer call() throws IOException {
        try (BenchmarkEnvironment environment = BenchmarkEnvironment.start(recordingDirectory)) {
            System.out.println(environment.describe());
            System.out.println(ProjectorThroughputBenchmark.measure(
                    environment, inputOptions.createDataset(Workload.DEFAULT), rounds));
        }
        return 0;
    }
}
