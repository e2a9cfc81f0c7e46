package io.eventd.aggregator.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StartupRequestTest {
    private static final RestoreOptions RESET = new RestoreOptions(true, false, null, null);
    private static final RestoreOptions REPROCESS = new RestoreOptions(false, true, null, null);
    private static final Pipeline RUNNING = createPipeline("count(*)");
    private static final Pipeline CHANGED = createPipeline("sum(amount)");

    @TempDir
    Path root;

    @Test
    void usesOptionsOfInterruptedUpgradeOnlyForItsPipelineFile() {
        var pending = new DeploymentState.PendingUpgrade(JobRevision.digestPipeline(CHANGED), RESET);
        DeploymentState state = createRunningState().withPendingUpgrade(pending, null);

        assertThat(resolve(CHANGED, RestoreOptions.NONE, state))
                .returns(RESET, StartupRequest::options)
                .returns(true, StartupRequest::completesUpgrade);
        assertThat(resolve(RUNNING, RestoreOptions.NONE, state))
                .returns(RestoreOptions.NONE, StartupRequest::options)
                .returns(false, StartupRequest::completesUpgrade);
    }

    @Test
    void ignoresReprocessFlagOnceReprocessingHasCheckpointed() throws IOException {
        DeploymentState state = createRunningState().withReprocessCheckpoint(1001);
        createCheckpoint("0/chk-7");
        assertThat(resolve(RUNNING, REPROCESS, state).options()).isEqualTo(REPROCESS);

        createCheckpoint("1000/chk-1");
        assertThat(resolve(RUNNING, REPROCESS, state).options()).isEqualTo(RestoreOptions.NONE);
    }

    @Test
    void reprocessesAgainIfPipelineFileChanged() throws IOException {
        createCheckpoint("1000/chk-1");

        assertThat(resolve(CHANGED, REPROCESS, createRunningState().withReprocessCheckpoint(1001))
                        .options())
                .isEqualTo(REPROCESS);
    }

    private DeploymentState createRunningState() {
        return DeploymentState.read(new StateDirectory(root))
                .withCurrentRevision(JobRevision.of(RUNNING, "build", 1, 0), false);
    }

    private StartupRequest resolve(Pipeline pipeline, RestoreOptions flags, DeploymentState state) {
        return StartupRequest.resolve(pipeline, flags, state, new StateDirectory(root));
    }

    private void createCheckpoint(String path) throws IOException {
        Files.createFile(
                Files.createDirectories(root.resolve("checkpoints/" + path)).resolve("_metadata"));
    }

    private static Pipeline createPipeline(String expression) {
        String yaml = "{name: shop, source: {topics: [sales]}, metrics: {m: {values: {v: " + expression + "}}}}";
        return PipelineFile.parse(yaml, "test.yaml", Map.of());
    }
}
