package io.eventd.cli;

import io.eventd.cli.inspect.MetricCostFormatter;
import io.eventd.cli.inspect.OperatorCostFormatter;
import io.eventd.cli.inspect.SampleCheck;
import io.eventd.cli.load.InputFiles;
import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.EventdException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TargetConfig;
import io.eventd.core.expression.PluginFunctions;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;
import io.eventd.formats.MissingFieldDetector;
import io.eventd.formats.MissingFieldReport;
import io.eventd.kafka.TopicSampler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        description = {
            "Validate a pipeline file, and test it on a sample of events.",
            "Exits with 1 if a field is not in the schema or in any event of the files, or if none of their events can be read. Without files, it samples the topics if kafka.bootstrap is set and reachable, and only warns."
        })
final class CheckCommand implements Callable<Integer> {
    private static final Duration KAFKA_TIMEOUT = Duration.ofSeconds(3);

    @Mixin
    private PipelineArgument argument;

    @Parameters(
            index = "1..*",
            arity = "0..*",
            paramLabel = "FILE",
            description = "Files of events; - is standard input.")
    private List<Path> samples = List.of();

    @Mixin
    private TopicOption topic;

    @Option(names = "--no-sample", description = "Do not sample the topics.")
    private boolean skipsTopics;

    @Override
    public Integer call() {
        List<String> pluginFunctions = PluginFunctions.load().listPinnedNames();
        Pipeline pipeline = argument.read();
        Terminal.printLine(
                DisplayFormats.escapeControlCharacters(argument.file().toString()) + " is valid: "
                        + DisplayFormats.formatCount(pipeline.metrics().size(), "metric") + " from "
                        + String.join(", ", PipelinePlan.of(pipeline).inputTopics()) + ".");
        if (!pluginFunctions.isEmpty()) {
            Terminal.printLine("  plugins provide " + String.join(", ", pluginFunctions));
        }
        OperatorCostFormatter.formatCosts(PipelinePlan.of(pipeline))
                .forEach(cost -> Terminal.printLine("  " + DisplayFormats.escapeControlCharacters(cost)));
        pipeline.metrics()
                .forEach(metric -> Terminal.printLine("  " + MetricCostFormatter.formatCost(pipeline.name(), metric)));
        pipeline.targets().forEach(target -> Terminal.printLine("  " + formatTarget(target)));
        ArgumentParsers.requireReadable(samples);
        try (InputFiles files = InputFiles.open(samples, pipeline, topic.findTopic(pipeline))) {
            MissingFieldReport missingFields = new MissingFieldReport(pipeline);
            checkSchemas(pipeline, missingFields);
            boolean passed = true;
            for (InputFiles.Input input : files.getInputs()) {
                passed &= reportSample(input.file().getName(), input.source(), SampleCheck.of(input), missingFields);
            }
            passed &= missingFields.listUnexpectedFields().isEmpty();
            if (samples.isEmpty()
                    && !skipsTopics
                    && !pipeline.kafka().bootstrap().isEmpty()) {
                sampleTopics(pipeline, missingFields);
            }
            missingFields.listUnexpectedFields().forEach(field -> printWarning(field.formatMessage()));
            return passed ? 0 : 1;
        }
    }

    private static String formatTarget(TargetConfig target) {
        return "the target " + target.name() + " (" + target.type() + ") receives "
                + (target.metrics().isEmpty() ? "every metric" : String.join(", ", target.metrics()));
    }

    /** A registry that cannot be read is only a warning, because a file is often checked far from its services. */
    private static void checkSchemas(Pipeline pipeline, MissingFieldReport missingFields) {
        PipelinePlan plan = PipelinePlan.of(pipeline);
        for (SourceNode source : plan.sources()) {
            try {
                MissingFieldDetector detector = MissingFieldDetector.of(CompiledSource.of(plan, source));
                missingFields.addFields(source.config(), detector.findFieldsMissingFromSchema());
                detector.findChangelogHint().ifPresent(CheckCommand::printWarning);
            } catch (EventdException e) {
                printWarning("the field names were not checked against a schema. " + e.getMessage());
            }
        }
    }

    /** Every finding is only a warning, because the recent records say nothing about the validity of the file. */
    private static void sampleTopics(Pipeline pipeline, MissingFieldReport missingFields) {
        PipelinePlan plan = PipelinePlan.of(pipeline);
        try (TopicSampler sampler = new TopicSampler(pipeline, KAFKA_TIMEOUT)) {
            for (String topic : plan.inputTopics()) {
                var records = sampler.readRecentRecords(topic);
                if (records.isEmpty() || records.get().isEmpty()) {
                    printWarning("the topic " + topic + (records.isEmpty() ? " does not exist." : " has no events."));
                } else {
                    CompiledSource source = CompiledSource.of(plan, plan.getSource(topic));
                    reportSample(
                            "The end of topic " + topic, source, SampleCheck.of(source, records.get()), missingFields);
                }
            }
        } catch (EventdException e) {
            printWarning("the topics were not sampled. " + e.getMessage());
        }
    }

    private static void printWarning(String message) {
        Terminal.printInfo("Warning: " + DisplayFormats.escapeControlCharacters(message));
    }

    private static boolean reportSample(
            String name, CompiledSource source, SampleCheck check, MissingFieldReport missingFields) {
        missingFields.addFields(source.config(), check.missingFields());
        Terminal.printLine(DisplayFormats.escapeControlCharacters(name) + ": " + (check.truncated() ? "the first " : "")
                + DisplayFormats.formatCount(check.eventCount(), "event") + ", of which "
                + DisplayFormats.formatNumber(check.rejections().getTotalCount()) + " would be rejected.");
        check.matchCounts()
                .forEach(
                        (consumer, events) -> Terminal.printLine("  " + DisplayFormats.escapeControlCharacters(consumer)
                                + " takes " + DisplayFormats.formatNumber(events)));
        check.rejections().formatLines().forEach(Terminal::printLine);
        check.changelogHint().ifPresent(CheckCommand::printWarning);
        boolean allRejected = check.rejections().getTotalCount() == check.eventCount()
                && check.matchCounts().values().stream().allMatch(events -> events == 0);
        return !allRejected;
    }
}
