package io.eventd.cli;

import io.eventd.cli.inspect.DeadLetterExporter;
import io.eventd.cli.inspect.DeadLetterSamples;
import io.eventd.cli.inspect.RejectionSummary;
import io.eventd.cli.repair.DeadLetterResolver;
import io.eventd.cli.repair.EventPosition;
import io.eventd.cli.repair.InputRecordReader;
import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.DeadLetterFilter;
import io.eventd.core.result.RejectionReason;
import io.eventd.kafka.DeadLetterTopic;
import io.eventd.kafka.TopicReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

@Command(name = "dead-letters", description = "Show rejected events by reason, or export them.")
final class DeadLettersCommand implements Callable<Integer> {
    @Mixin
    private RunningPipeline running;

    @Option(
            names = "--reason",
            paramLabel = "REASON",
            description = "Only malformed, unknown-schema, no-time, future, late, bad-value or too-large.")
    private @Nullable String reason;

    @Option(names = "--metric", paramLabel = "METRIC", description = "Only events that this metric skipped.")
    private @Nullable String metric;

    @Option(
            names = "--samples",
            paramLabel = "N",
            converter = ArgumentParsers.PositiveIntConverter.class,
            description = "How many events of each reason to show. Default: ${DEFAULT-VALUE}.")
    private int sampleCount = 3;

    @Option(names = "--json", description = "Print every dead letter as JSON Lines, to correct and `replay`.")
    private boolean json;

    @Option(names = "--export", paramLabel = "FILE", description = "Write the original event of each unresolved one.")
    private @Nullable Path exportFile;

    /** A rollback or a backfill may write the same rejection again. */
    private record Rejection(
            EventPosition position,
            RejectionReason reason,
            @Nullable String stream) {}

    @Override
    public Integer call() throws IOException {
        if (reason != null) {
            ArgumentParsers.requireOneOf(
                    "reason",
                    reason,
                    Stream.of(RejectionReason.values())
                            .map(RejectionReason::label)
                            .toList());
        }
        if (exportFile != null) {
            ArgumentParsers.requireWritable(exportFile, List.of(running.file()));
        }
        Pipeline pipeline = running.connectKafka();
        if (metric != null) {
            ArgumentParsers.requireMetric(pipeline, metric);
        }
        if (exportFile == null) {
            printDeadLetters(pipeline, _ -> {});
        } else {
            DeadLetterExporter exporter = new DeadLetterExporter(pipeline, exportFile);
            try (exporter) {
                printDeadLetters(pipeline, exporter::writeDeadLetter);
            }
            exporter.formatSummary().forEach(Terminal::printInfo);
        }
        return 0;
    }

    private void printDeadLetters(Pipeline pipeline, Consumer<DeadLetter> unresolvedListener) {
        DeadLetterFilter filter = new DeadLetterFilter(reason, metric);
        RejectionSummary unresolved = new RejectionSummary(sampleCount);
        Set<EventPosition> resolvedEvents = new HashSet<>();
        Set<Rejection> summarized = new HashSet<>();
        try (InputRecordReader input = new InputRecordReader(pipeline);
                DeadLetterResolver resolver = DeadLetterResolver.read(pipeline, input)) {
            DeadLetterTopic.readDeadLetters(pipeline, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET, deadLetter -> {
                if (!filter.matchesRejection(deadLetter.reason(), deadLetter.metrics())) {
                    return;
                }
                boolean isResolved = resolver.isResolved(deadLetter);
                EventPosition position = EventPosition.of(deadLetter);
                if (isResolved) {
                    resolvedEvents.add(position);
                } else if (summarized.add(new Rejection(position, deadLetter.reason(), deadLetter.stream()))) {
                    unresolvedListener.accept(deadLetter);
                    unresolved.addRejection(
                            deadLetter.reason(),
                            () -> DeadLetterSamples.createSample(pipeline, deadLetter, position.toString()));
                }
                if (json) {
                    Terminal.printJson(isResolved ? formatResolved(deadLetter) : deadLetter.toJson());
                }
            });
        }
        if (summarized.isEmpty() && resolvedEvents.isEmpty()) {
            Terminal.printInfo("No " + (reason == null && metric == null ? "" : "matching ") + "dead letters.");
        } else if (!json) {
            unresolved.formatLines().forEach(Terminal::printLine);
            if (!resolvedEvents.isEmpty()) {
                Terminal.printLine("resolved: " + DisplayFormats.formatCount(resolvedEvents.size(), "event"));
            }
        }
    }

    private static byte[] formatResolved(DeadLetter deadLetter) {
        ObjectNode json = JsonMapper.shared().valueToTree(deadLetter);
        return JsonMapper.shared().writeValueAsBytes(json.put("resolved", true));
    }
}
