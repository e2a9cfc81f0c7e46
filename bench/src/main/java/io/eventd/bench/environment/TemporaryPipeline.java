package io.eventd.bench.environment;

import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.kafka.KafkaClientFactory;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;

/** A pipeline for one run. Closing it deletes its directory and the topics that start with its name. */
public record TemporaryPipeline(Pipeline pipeline, Path file, Path directory, int restPort) implements AutoCloseable {
    public KafkaClientFactory clients() {
        return KafkaClientFactory.of(pipeline);
    }

    public PipelinePlan plan() {
        return PipelinePlan.of(pipeline);
    }

    /** Applies to a pipeline that reads one topic. */
    public String inputTopic() {
        return plan().inputTopics().getFirst();
    }

    public Path dataDirectory() {
        return directory.resolve("data");
    }

    public void deleteTopics(String prefix) {
        try (var admin = clients().createAdmin()) {
            var topics = admin.listTopics().names().toCompletionStage().toCompletableFuture().join().stream()
                    .filter(topic -> topic.startsWith(prefix))
                    .toList();
            admin.deleteTopics(topics)
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
    }

    @Override
    public void close() throws IOException {
        deleteTopics(pipeline.name());
        PathUtils.deleteDirectory(directory);
    }
}
