package io.eventd.cli;

import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PipelinePlan;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The input topic that a command's events belong to. */
final class TopicOption {
    @Option(names = "--topic", paramLabel = "TOPIC", description = "The input topic that the events belong to.")
    private @Nullable String topic;

    /** Returns null if the option is not set. */
    @Nullable
    String findTopic(Pipeline pipeline) {
        return topic == null
                ? null
                : ArgumentParsers.requireOneOf(
                        "input topic", topic, PipelinePlan.of(pipeline).inputTopics());
    }

    /** Defaults to the first topic if the pipeline has one source. */
    String requireTopic(Pipeline pipeline) {
        List<String> topics = PipelinePlan.of(pipeline).inputTopics();
        if (topic == null && pipeline.sources().size() > 1) {
            throw new UsageException(
                    "The pipeline has several sources; set --topic to one of " + String.join(", ", topics) + ".");
        }
        return Objects.requireNonNullElse(findTopic(pipeline), topics.getFirst());
    }
}
