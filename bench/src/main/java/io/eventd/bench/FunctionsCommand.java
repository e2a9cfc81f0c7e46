package io.eventd.bench;

import io.eventd.bench.function.FunctionCostBenchmark;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "functions", description = "Time each scalar function and operator, in one thread without Flink.")
final class FunctionsCommand implements Callable<Integer> {
    @Parameters(paramLabel = "EXPRESSION", description = "Time these instead of the built-in expressions.")
    private @Nullable List<String> expressions;

    @Option(names = "--events", description = "How many events each run evaluates.")
    private int events = 50_000;

    @Option(names = "--rounds", description = "The number of runs of each expression.")
    private int rounds = 3;

    @Override
    public Integer call() throws IOException {
        System.out.println(FunctionCostBenchmark.measure(
                expressions == null ? FunctionCostBenchmark.readExpressions() : expressions, events, rounds));
        return 0;
    }
}
