package io.eventd.cli;

import io.eventd.cli.batch.FileRun;
import io.eventd.cli.batch.RunSummary;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.ResultPrinter;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import io.eventd.engine.InputMode;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description = {
            "Run a pipeline on files, and print the results.",
            "It needs no services, and ignores the pipeline file's addresses."
                    + " Exits with 1 if every event was rejected."
        })
final class RunCommand implements Callable<Integer> {
    @Mixin
    private PipelineArgument argument;

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "FILE", description = ArgumentParsers.FILES_DESCRIPTION)
    private List<Path> paths;

    @Option(names = "--dead-letters", paramLabel = "FILE", description = "Write the dead letters here, as JSON Lines.")
    private @Nullable Path deadLettersFile;

    @Option(names = "--as-stream", description = "Reject late events, as if each file were a partition of a stream.")
    private boolean asStream;

    @Option(names = "--json", description = "Print JSON Lines on a terminal too.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        Pipeline pipeline = argument.read();
        ArgumentParsers.requireReadable(paths);
        if (deadLettersFile != null) {
            ArgumentParsers.requireWritable(
                    deadLettersFile,
                    Stream.concat(Stream.of(argument.file()), paths.stream()).toList());
        }
        try (ResourceScope scope = ResourceScope.forTask()) {
            InputMode mode = asStream ? InputMode.FILES_AS_STREAM : InputMode.FILES;
            FileRun run = FileRun.execute(scope, pipeline, paths, mode);

            // Write the dead letters first, because a reader such as `head` may close the pipe during the results.
            RunSummary summary = writeDeadLetters(run);
            ResultPrinter printer = new ResultPrinter(pipeline, json);
            run.forEachResult(printer::printResult);
            printer.finishTable();
            summary.formatLines(printer.getPrintedCount()).forEach(Terminal::printInfo);
            return summary.isEveryEventRejected() ? 1 : 0;
        }
    }

    private RunSummary writeDeadLetters(FileRun run) throws IOException {
        try (OutputStream out = deadLettersFile == null
                ? OutputStream.nullOutputStream()
                : new BufferedOutputStream(Files.newOutputStream(deadLettersFile))) {
            return run.summarize(deadLetter -> Uncheck.run(() -> {
                out.write(deadLetter.toJson());
                out.write('\n');
            }));
        }
    }
}
