package io.eventd.cli;

import io.eventd.cli.aot.AotCache;
import io.eventd.cli.aot.TrainingRun;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.ProgressIndicator;
import io.eventd.cli.terminal.Terminal;
import io.eventd.embedded.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = AotCacheCommand.NAME,
        description = {
            "Build the cache that makes services start faster.",
            "It prints the cache's path. A command that runs for more than a minute builds it too, in the background."
        })
final class AotCacheCommand implements Callable<Integer> {
    static final String NAME = "aot-cache";

    @Option(names = AotCache.TRAINING_OPTION, hidden = true)
    private @Nullable Path trainingDirectory;

    @Override
    public Integer call() throws IOException {
        if (trainingDirectory != null) {
            TrainingRun.run(trainingDirectory);
            return 0;
        }
        AotCache cache = AotCache.find()
                .orElseThrow(() -> new UsageException("The AOT cache is off. Set EVENTD_AOT_CACHE to a directory, and"
                        + " remove any AOT or class data sharing option from the Java options."));
        try (ResourceScope scope = ResourceScope.forTask();
                ProgressIndicator _ = ProgressIndicator.ofElapsedTime("Building the AOT cache")) {
            cache.ensureValid(scope, Eventd.class, ChildProcess.Priority.NORMAL);
        }
        Terminal.printLine(cache.file().toString());
        return 0;
    }
}
