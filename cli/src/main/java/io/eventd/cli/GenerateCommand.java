package io.eventd.cli;

import io.eventd.cli.generate.EventRateScheduler;
import io.eventd.cli.generate.OrderGenerator;
import io.eventd.cli.load.TopicWriter;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.ProgressIndicator;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PipelinePlan;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "generate",
        description = {
            "Send seeded events with the default pipeline's fields.",
            "With no options: 100 events per second, with the current time, until it is stopped."
        })
final class GenerateCommand implements Runnable {
    private static final int DEFAULT_RATE = 100;
    private static final int MAX_SYMBOLS = 10_000_000;

    @Mixin
    private RunningPipeline running;

    @Option(
            names = "--count",
            paramLabel = "N",
            converter = ArgumentParsers.CountConverter.class,
            description = "Stop after N events.")
    private @Nullable Long count;

    @Option(
            names = "--rate",
            paramLabel = "N",
            converter = ArgumentParsers.PositiveIntConverter.class,
            description = "Events per second. Default: 100, or no limit with --count.")
    private @Nullable Integer rate;

    @Option(
            names = "--span",
            paramLabel = "DURATION",
            description = "Spread the times of the --count events evenly over this duration, such as 10m.")
    private @Nullable Duration span;

    @Option(
            names = "--from",
            paramLabel = "TIME",
            description = "The start of --span, such as 2024-01-01T10:00Z. Default: so that it ends now.")
    private @Nullable String from;

    @Option(
            names = "--disorder",
            paramLabel = "DURATION",
            defaultValue = "2s",
            description = "The maximum random delay of an event relative to its event time. Default: ${DEFAULT-VALUE}.")
    private Duration disorder;

    @Option(
            names = "--users",
            paramLabel = "N",
            converter = ArgumentParsers.PositiveIntConverter.class,
            description = "The number of distinct users. Default: ${DEFAULT-VALUE}.")
    private int users = 1000;

    @Option(
            names = "--symbols",
            paramLabel = "N",
            converter = ArgumentParsers.PositiveIntConverter.class,
            description = "The number of distinct symbols. Default: ${DEFAULT-VALUE}.")
    private int symbols = 10;

    @Option(names = "--seed", paramLabel = "N", description = "The random seed. Default: ${DEFAULT-VALUE}.")
    private long seed = 1;

    @Option(names = "--print", description = "Write to standard output instead of Kafka.")
    private boolean print;

    @Mixin
    private InputTopicOptions input;

    @Override
    public void run() {
        EventRateScheduler scheduler = createScheduler();
        if (print) {
            running.read();
            generateEvents(scheduler, Terminal::printJson, Terminal::flush);
            return;
        }
        Pipeline pipeline = running.connectKafka();
        String topic = input.topic().requireTopic(pipeline);
        if (PipelinePlan.of(pipeline).getSource(topic).isTable()) {
            throw new UsageException(
                    "The topic " + topic
                            + " holds a table, and generated events would replace its rows. Use `eventd send` with a file of rows.");
        }
        try (ResourceScope scope = count == null ? ResourceScope.forService() : ResourceScope.forTask()) {
            TopicWriter writer = input.openWriter(pipeline, List.of(topic), scope);
            generateEvents(scheduler, event -> writer.writeGeneratedEvent(topic, null, event), () -> {});
            writer.flush();
        }
    }

    private EventRateScheduler createScheduler() {
        if (symbols > MAX_SYMBOLS) {
            throw new UsageException("--symbols must be at most " + MAX_SYMBOLS + ", but is " + symbols + ".");
        }
        int eventsPerSecond = rate != null ? rate : count == null ? DEFAULT_RATE : EventRateScheduler.UNLIMITED_RATE;
        if (span == null) {
            if (from != null) {
                throw new UsageException("--from requires --span.");
            }
            return EventRateScheduler.forWallClock(count == null ? Long.MAX_VALUE : count, eventsPerSecond);
        }
        if (count == null) {
            throw new UsageException("--span requires --count.");
        }
        long startMillis = from == null
                ? System.currentTimeMillis() - span.toMillis()
                : ArgumentParsers.parseTime("--from", from, ZoneOffset.UTC);
        return EventRateScheduler.forTimeRange(count, eventsPerSecond, startMillis, span.toMillis());
    }

    private void generateEvents(EventRateScheduler scheduler, Consumer<byte[]> out, Runnable onIdle) {
        OrderGenerator generator = new OrderGenerator(seed, users, symbols, disorder.toMillis());
        try (ProgressIndicator progress = print && Terminal.isStdoutTerminal()
                ? ProgressIndicator.createHidden()
                : ProgressIndicator.ofItems("Generating", count == null ? ProgressIndicator.UNKNOWN_TOTAL : count)) {
            scheduler.emitEvents(
                    time -> {
                        out.accept(generator.generateEvent(time));
                        progress.incrementProgress();
                    },
                    onIdle);
        }
    }
}
