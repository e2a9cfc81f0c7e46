package io.eventd.bench;

import io.eventd.bench.endtoend.CommandLatencyBenchmark;
import io.eventd.bench.environment.BenchmarkEnvironment;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "commands", description = "Time --help, check, run, send and audit.")
final class CommandsCommand implements Callable<Integer> {
    @Option(names = "--events", description = "How many events to send, and to audit.")
    private int events = 2_000_000;

    @Option(names = "--rounds", description = "The number of runs of each command.")
    private int rounds = 3;

    @Override
    public Integer call() throws IOException {
        try (BenchmarkEnvironment environment = BenchmarkEnvironment.start(null)) {
            System.out.println(environment.describe());
            System.out.println(CommandLatencyBenchmark.measure(environment, events, rounds));
        }
        return 0;
    }
}
