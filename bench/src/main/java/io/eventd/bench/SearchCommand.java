package io.eventd.bench;

import io.eventd.bench.endtoend.SearchThroughputBenchmark;
import io.eventd.bench.environment.BenchmarkEnvironment;
import io.eventd.bench.workload.Workload;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "search", description = "Time the search target against plain bulk indexing.")
final class SearchCommand implements Callable<Integer> {
    @Mixin
    private InputOptions inputOptions;

    @Option(
            names = "--url",
            required = true,
            description = "A running OpenSearch or Elasticsearch. Temporary indexes are created there, and deleted.")
    private String url = "";

    @Option(names = "--rounds", description = "The number of measurements of each path, after one that warms up.")
    private int rounds = 3;

    @Override
    public Integer call() throws IOException {
        try (BenchmarkEnvironment environment = BenchmarkEnvironment.start(null)) {
            System.out.println(environment.describe());
            System.out.println(SearchThroughputBenchmark.measure(
                    environment, inputOptions.createDataset(Workload.DEFAULT), url, rounds));
        }
        return 0;
    }
}
