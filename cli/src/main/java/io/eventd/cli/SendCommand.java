package io.eventd.cli;

import io.eventd.cli.load.FileSender;
import io.eventd.cli.load.InputFiles;
import io.eventd.cli.load.TopicWriter;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "send",
        description = {
            "Send files of events to a pipeline's input topic.",
            "Each file keeps its order, and several are merged by event time. Tables are sent first, with record keys."
        })
final class SendCommand implements Runnable {
    @Mixin
    private RunningPipeline running;

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "FILE", description = ArgumentParsers.FILES_DESCRIPTION)
    private List<Path> paths;

    @Mixin
    private InputTopicOptions input;

    @Override
    public void run() {
        ArgumentParsers.requireReadable(paths);
        Pipeline pipeline = running.connectKafka();
        try (InputFiles files = InputFiles.open(paths, pipeline, input.topic().findTopic(pipeline));
                ResourceScope scope = ResourceScope.forTask()) {
            TopicWriter writer = input.openWriter(pipeline, files.listTopics(), scope);
            FileSender.SendFailures failures = new FileSender(files, writer).sendAll();
            if (failures.count() > 0) {
                throw new FatalException(
                        DisplayFormats.formatCount(failures.count(), "event") + " could not be sent: larger than"
                                + " 8 MiB, or than the topic's max.message.bytes.\n  "
                                + String.join("\n  ", failures.locations()));
            }
        }
    }
}
