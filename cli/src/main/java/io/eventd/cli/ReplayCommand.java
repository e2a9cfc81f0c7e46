package io.eventd.cli;

import io.eventd.cli.repair.CorrectionFile;
import io.eventd.cli.repair.DeadLetterResolver;
import io.eventd.cli.repair.EventPosition;
import io.eventd.cli.repair.InputRecordReader;
import io.eventd.cli.repair.ReplayPlanner;
import io.eventd.cli.repair.ReplayPlanner.ReplayPlan;
import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import io.eventd.core.result.DeadLetter;
import io.eventd.kafka.DeadLetterTopic;
import io.eventd.kafka.RepairTopic;
import io.eventd.kafka.TopicReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "replay",
        description = {
            "Count corrected dead letters in the metrics that skipped them.",
            "Stores the corrections and backfills those metrics. It never writes to an input topic, and running it again"
                    + " changes nothing. Exits with 1 if a dead letter stays unresolved."
        })
final class ReplayCommand implements Callable<Integer> {
    @Mixin
    private RunningPipeline running;

    @Parameters(
            index = "1",
            paramLabel = "FILE",
            description = "Lines of `dead-letters --json`, with value corrected; - is standard input.")
    private Path path;

    @Option(names = "--reset", description = "Allow results to lose the events that Kafka has deleted or compacted.")
    private boolean reset;

    @Option(names = "--plan", description = "Validate the file and print the plan, and change nothing.")
    private boolean planOnly;

    @Mixin
    private DeploymentOptions deploymentOptions;

    @Override
    public Integer call() throws IOException {
        ArgumentParsers.requireReadable(List.of(path));
        CorrectionFile file = CorrectionFile.read(path);
        Pipeline pipeline = running.connectKafka();
        try (InputRecordReader input = new InputRecordReader(pipeline);
                DeadLetterResolver resolver = DeadLetterResolver.read(pipeline, input)) {
            ReplayPlan plan = new ReplayPlanner(
                            pipeline,
                            resolver.getRepairs(),
                            input,
                            resolver::isCountedBy,
                            resolver::listSkippingMetrics)
                    .planReplay(file, readDeadLetters(pipeline, file), reset);
            if (plan.backfill().isEmpty()) {
                Terminal.printInfo("Nothing changes: the file has no unresolved dead letter.");
                return 0;
            }
            if (!planOnly && !plan.newRepairs().isEmpty()) {
                RepairTopic.writeRepairs(pipeline, plan.newRepairs());
                Terminal.printInfo(
                        "Stored " + DisplayFormats.formatCount(plan.newRepairs().size(), "correction") + ".");
            }
            new BackfillLauncher(running, deploymentOptions).run(plan.backfill().get(), reset, planOnly);
            if (planOnly) {
                return 0;
            }
            try (DeadLetterResolver updatedResolver = DeadLetterResolver.read(pipeline, input)) {
                return reportOutcome(plan.deadLetters(), updatedResolver);
            }
        }
    }

    private static List<DeadLetter> readDeadLetters(Pipeline pipeline, CorrectionFile file) {
        Set<EventPosition> positions = new HashSet<>(file.listPositions());
        List<DeadLetter> deadLetters = new ArrayList<>();
        DeadLetterTopic.readDeadLetters(pipeline, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET, deadLetter -> {
            if (positions.contains(EventPosition.of(deadLetter))) {
                deadLetters.add(deadLetter);
            }
        });
        return deadLetters;
    }

    private static int reportOutcome(List<DeadLetter> deadLetters, DeadLetterResolver resolver) {
        List<DeadLetter> unresolved = deadLetters.stream()
                .filter(deadLetter -> !resolver.isResolved(deadLetter))
                .toList();
        Terminal.printLine(
                "Resolved " + DisplayFormats.formatCount(deadLetters.size() - unresolved.size(), "dead letter") + ".");
        if (unresolved.isEmpty()) {
            return 0;
        }
        Terminal.printError("The backfill did not count " + DisplayFormats.formatCount(unresolved.size(), "dead letter")
                + ", of which the first is " + EventPosition.of(unresolved.getFirst())
                + ". The plan skipped one of their metrics, Kafka has deleted a part of their windows' input, or their"
                + " rows were rejected again.");
        return 1;
    }
}
