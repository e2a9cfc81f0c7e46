package io.eventd.aggregator.launch;

import static io.eventd.aggregator.launch.PipelineFixture.createEvent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.source.SourceStateReader;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.FatalException;
import io.eventd.engine.InputMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Damages the newest checkpoint of a stopped pipeline, and applies the remedy that the error names. */
@Tag("slow")
class DamagedStateTest {
    private final PipelineFixture fixture = new PipelineFixture(1, "out-of-order: 1s");
    private final StateDirectory stateDirectory = new StateDirectory(fixture.dataDirectory);
    private Path checkpoint;

    @BeforeEach
    void aggregateOneWindow() {
        Map<String, String> options = new HashMap<>(fixture.pipeline.flink());
        // Flink otherwise stores small files inside _metadata.
        options.put("execution.checkpointing.data-inline-threshold", "0");
        fixture.pipeline = fixture.pipeline.withFlink(options);
        fixture.send(0, createEvent(10), createEvent(100));
        fixture.start();
        fixture.awaitRecordsRead(2);
        fixture.stop();
        checkpoint = StoragePath.parse(
                        stateDirectory.findLatestSnapshot().orElseThrow().location())
                .toLocalPath()
                .orElseThrow();
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    @Test
    void namesMissingOrTruncatedFile() throws IOException {
        Path savepoint = Files.createDirectories(fixture.dataDirectory.resolve("savepoints/savepoint-1"));
        Files.createFile(savepoint.resolve("_metadata"));

        Path table = listTableFiles().getFirst();
        Files.write(table, new byte[1]);
        assertStartFails(table + " has 1 bytes instead of");
        Files.delete(table);
        assertStartFails(table + " is missing");

        Path metadata = checkpoint.resolve("_metadata");
        Files.write(metadata, Arrays.copyOf(Files.readAllBytes(metadata), 100));
        assertStartFails("empty or truncated");
        Files.write(metadata, new byte[100]);
        assertStartFails("_metadata file is invalid");
        Files.write(metadata, new byte[0]);
        assertStartFails("empty or truncated");

        assertReprocessingRecovers();
    }

    @Test
    void stopsRestartingOnCorruptFile() throws IOException {
        for (Path table : listTableFiles()) {
            byte[] content = Files.readAllBytes(table);
            content[10] ^= 1;
            Files.write(table, content);
        }
        fixture.start();
        assertThat(fixture.awaitFailure())
                .isInstanceOf(FatalException.class)
                .hasMessageContainingAll("is damaged", "checksum mismatch", "--reprocess");
        fixture.stop();

        assertReprocessingRecovers();
    }

    private List<Path> listTableFiles() {
        return SourceStateReader.readFlinkMetadata(checkpoint.toString()).getOperatorStates().stream()
                .flatMap(operator -> operator.getStates().stream())
                .flatMap(subtask -> subtask.getManagedKeyedState().stream())
                .flatMap(state -> ((IncrementalRemoteKeyedStateHandle) state).getSharedState().stream())
                .map(file ->
                        Path.of(file.getHandle().maybeGetPath().orElseThrow().getPath()))
                .toList();
    }

    private void assertStartFails(String expectedCause) {
        assertThatThrownBy(fixture::start)
                .isInstanceOf(FatalException.class)
                .hasMessageContainingAll(checkpoint + " is damaged", expectedCause, "--reprocess");
    }

    private void assertReprocessingRecovers() {
        fixture.send(0, createEvent(101));
        fixture.aggregator = LocalAggregator.open(fixture.pipeline, fixture.dataDirectory, InputMode.STREAM);
        fixture.aggregator.submit(fixture.pipeline, new RestoreOptions(false, true, null, null));
        fixture.awaitCounts(Map.of(0L, 1L, 1L, 2L));
    }
}
