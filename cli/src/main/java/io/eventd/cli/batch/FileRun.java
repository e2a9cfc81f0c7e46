package io.eventd.cli.batch;

import io.eventd.cli.inspect.DeadLetterSamples;
import io.eventd.cli.inspect.RejectionSummary;
import io.eventd.cli.load.InputFiles;
import io.eventd.cli.load.LoadedFiles;
import io.eventd.cli.service.DataDirectory;
import io.eventd.cli.service.EmbeddedServices;
import io.eventd.cli.service.PipelineOverrides;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.service.TempDirectory;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.MetricRecord;
import io.eventd.embedded.ServiceProfile;
import io.eventd.engine.InputMode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A completed run on files, which is valid until its scope closes. Regular files are processed on the heap. Pipes, and runs
 * that outgrow the heap, go through the same stages in a temporary Kafka, Flink and Redis, whose heap does not grow.
 */
public final class FileRun {
    private static final int SAMPLES_PER_REASON = 2;

    private final Pipeline pipeline;
    private final InputMode mode;
    private final RunOutput output;

    FileRun(Pipeline pipeline, InputMode mode, RunOutput output) {
        this.pipeline = pipeline;
        this.mode = mode;
        this.output = output;
    }

    public static FileRun execute(ResourceScope scope, Pipeline configured, List<Path> paths, InputMode mode)
            throws IOException {
        return execute(scope, configured, paths, mode, Runtime.getRuntime().maxMemory() / 4);
    }

    static FileRun execute(ResourceScope scope, Pipeline configured, List<Path> paths, InputMode mode, long budgetBytes)
            throws IOException {
        Path directory = scope.register(TempDirectory.create()).path();
        try (InputFiles files = InputFiles.open(paths, configured)) {
            Pipeline pipeline = PipelineOverrides.forFiles(configured, files.listTopics());
            if (files.getSizeBytes() < 0) {
                return executeOnFlink(scope, pipeline, files, mode, directory);
            }
            try {
                MemoryBudget budget = new MemoryBudget(budgetBytes);
                return new FileRun(pipeline, mode, new LocalRunOutput(pipeline, files, mode, directory, budget));
            } catch (MemoryBudget.ExceededException _) {
                Terminal.printInfo(
                        "The state and the results outgrew a quarter of the heap, so the run starts again on Flink."
                                + " A larger -Xmx in EVENTD_JAVA_OPTS avoids that.");
                try (InputFiles reopened = InputFiles.open(paths, configured)) {
                    return executeOnFlink(scope, pipeline, reopened, mode, directory);
                }
            }
        }
    }

    private static FileRun executeOnFlink(
            ResourceScope scope, Pipeline pipeline, InputFiles files, InputMode mode, Path directory)
            throws IOException {
        DataDirectory data = new DataDirectory(directory);
        EmbeddedServices embedded = new EmbeddedServices(scope, data, ServiceProfile.TEMPORARY);
        var services = new FlinkRunOutput.ServiceAddresses(embedded.startKafka(), embedded.startRedis());
        return new FileRun(pipeline, mode, FlinkRunOutput.execute(scope, services, data, pipeline, files, mode));
    }

    /** Visits the results ordered by metric, then window, then group. */
    public void forEachResult(BiConsumer<Metric, MetricRecord> action) {
        for (Metric metric : pipeline.metrics()) {
            output.forEachResult(metric.name(), result -> action.accept(metric, result));
        }
    }

    /** Passes each dead letter to {@code action}, and returns the summary. */
    public RunSummary summarize(Consumer<DeadLetter> action) {
        LoadedFiles loaded = output.getLoadedFiles();
        RejectionSummary rejections = new RejectionSummary(SAMPLES_PER_REASON);
        output.forEachDeadLetter(deadLetter -> {
            action.accept(deadLetter);
            rejections.addRejection(
                    deadLetter.reason(),
                    () -> DeadLetterSamples.createSample(
                            pipeline,
                            deadLetter,
                            loaded.formatLocation(deadLetter.topic(), deadLetter.partition(), deadLetter.offset())));
        });
        return new RunSummary(
                pipeline, mode, loaded.listTopics(), output.getCounters(), rejections, loaded.findMissingFields());
    }
}
