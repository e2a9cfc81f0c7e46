package io.eventd.aggregator.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class JobFailureWatcherTest {
    @Test
    void reportsIoErrorBehindFailedCheckpoints() {
        try (PipelineFixture fixture = new PipelineFixture(1, "out-of-order: 0s")) {
            List<String> causes = new CopyOnWriteArrayList<>();
            fixture.start();
            fixture.aggregator.setFailureListener((timestampMillis, cause) -> causes.add(cause));
            fixture.awaitProgress(progress -> true);

            // A checkpoint may create the directory again between the two calls.
            Path checkpoints = fixture.dataDirectory.resolve("checkpoints");
            Waits.createWait().ignoreExceptionsInstanceOf(IOException.class).until(() -> {
                Files.move(
                        checkpoints,
                        checkpoints.resolveSibling(UUID.randomUUID().toString()));
                return Files.isRegularFile(Files.createFile(checkpoints));
            });
            Waits.waitUntilAsserted(() -> assertThat(causes)
                    .anySatisfy(
                            cause -> assertThat(cause).contains("Cannot write to " + checkpoints.toAbsolutePath())));
        }
    }
}
