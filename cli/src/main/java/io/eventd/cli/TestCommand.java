package io.eventd.cli;

import io.eventd.cli.batch.FileRun;
import io.eventd.cli.batch.RunSummary;
import io.eventd.cli.regression.ExpectedResults;
import io.eventd.cli.regression.TestDirectory;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.EventdException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.result.MetricRecord;
import io.eventd.engine.InputMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "test",
        description = {
            "Compare a pipeline's results on files with the expected ones.",
            "Runs each pipeline.yaml on the input files beside it, as `run` does, and compares the results with"
                    + " expected.jsonl. Exits with 1 if they differ."
        })
final class TestCommand implements Callable<Integer> {
    private static final int MAX_PRINTED_DIFFERENCES = 20;

    @Parameters(arity = "1..*", paramLabel = "DIRECTORY", description = "Subdirectories are searched too.")
    private List<Path> roots;

    @Option(names = "--update", description = "Write the results to expected.jsonl.")
    private boolean update;

    @Override
    public Integer call() throws IOException {
        List<TestDirectory> directories = findDirectories();
        int exitCode = ExitCode.OK;
        int failureCount = 0;
        for (TestDirectory directory : directories) {
            int testExitCode = runAndReportFailure(directory);
            exitCode = Math.max(exitCode, testExitCode);
            failureCount += testExitCode == ExitCode.OK ? 0 : 1;
        }
        printLine((directories.size() - failureCount) + (update ? " updated, " : " passed, ") + failureCount
                + " failed.");
        return exitCode;
    }

    private List<TestDirectory> findDirectories() throws IOException {
        Set<TestDirectory> directories = new LinkedHashSet<>();
        for (Path root : roots) {
            List<TestDirectory> found = Files.isDirectory(root) ? TestDirectory.findAll(root) : List.of();
            if (found.isEmpty()) {
                throw new UsageException(
                        root + " is not a directory with a " + TestDirectory.PIPELINE_FILE_NAME + " in or below it.");
            }
            directories.addAll(found);
        }
        return List.copyOf(directories);
    }

    private int runAndReportFailure(TestDirectory directory) {
        try {
            return runTest(directory) ? ExitCode.OK : ExitCode.SOFTWARE;
        } catch (EventdException | IOException failure) {
            printLine("FAILED  " + directory.path());
            Terminal.flush();
            return ErrorHandler.reportFailure(failure);
        }
    }

    private boolean runTest(TestDirectory directory) throws IOException {
        Pipeline pipeline = PipelineArgument.readFile(directory.getPipelineFile());
        List<MetricRecord> results = new ArrayList<>();
        RunSummary summary;
        try (ResourceScope scope = ResourceScope.forTask()) {
            FileRun run = FileRun.execute(scope, pipeline, directory.listInputFiles(pipeline), InputMode.FILES);
            run.forEachResult((_, result) -> results.add(result));
            summary = run.summarize(_ -> {});
        }
        List<String> differences = update
                ? List.of()
                : ExpectedResults.read(directory.getExpectedFile()).listDifferences(results);
        boolean passed = differences.isEmpty() && !summary.isEveryEventRejected();
        if (passed && update) {
            ExpectedResults.write(directory.getExpectedFile(), results);
        }
        String status = !passed ? "FAILED  " : update ? "updated " : "ok      ";
        printLine(status + directory.path() + ": " + summary.formatCounts(results.size()));
        differences.stream().limit(MAX_PRINTED_DIFFERENCES).forEach(difference -> printLine("  " + difference));
        if (differences.size() > MAX_PRINTED_DIFFERENCES) {
            printLine("  and " + (differences.size() - MAX_PRINTED_DIFFERENCES) + " more");
        }
        if (!passed || update) {
            summary.rejections().formatLines().forEach(line -> printLine("  " + line));
        }
        summary.formatWarnings().forEach(line -> printLine("  " + line));
        return passed;
    }

    private static void printLine(String line) {
        Terminal.printLine(DisplayFormats.escapeControlCharacters(line));
    }
}
