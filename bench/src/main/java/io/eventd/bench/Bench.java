package io.eventd.bench;

import io.eventd.core.EventdException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

@Command(
        name = "bench",
        description = "Measure eventd. docs/performance.md has the method.",
        showDefaultValues = true,
        scope = ScopeType.INHERIT,
        subcommands = {
            PeersCommand.class,
            FeaturesCommand.class,
            FunctionsCommand.class,
            FeatureCommandsCommand.class,
            RedisCommand.class,
            SearchCommand.class,
            FreshnessCommand.class,
            ExpiryCommand.class,
            BackfillCommand.class,
            DashboardCommand.class,
            CommandsCommand.class
        })
public final class Bench {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private Bench() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (!(failure instanceof EventdException)) {
                        throw failure;
                    }
                    command.getErr().println(failure.getMessage());
                    return 1;
                })
                .execute(arguments));
    }
}
