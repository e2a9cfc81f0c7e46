package io.eventd.cli;

import io.eventd.cli.load.TopicWriter;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import io.eventd.kafka.TopicAdmin;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The topic that {@code send} and {@code generate} write to. */
final class InputTopicOptions {
    @Mixin
    private TopicOption topic;

    @Option(
            names = "--partitions",
            paramLabel = "N",
            converter = ArgumentParsers.PositiveIntConverter.class,
            description = "The topic's partition count, if it has to be created. Default: ${DEFAULT-VALUE}.")
    private int partitionCount = 1;

    TopicOption topic() {
        return topic;
    }

    /** When the scope closes, even after a failure or a signal, the number of acknowledged events is printed. */
    TopicWriter openWriter(Pipeline pipeline, List<String> topics, ResourceScope scope) {
        TopicAdmin.createInputTopics(pipeline, topics, partitionCount);
        TopicWriter writer = new TopicWriter(pipeline);
        scope.register(() -> {
            writer.close();
            Terminal.printError("Sent " + DisplayFormats.formatCount(writer.getAcknowledgedCount(), "event") + " to "
                    + String.join(", ", topics));
        });
        return writer;
    }
}
