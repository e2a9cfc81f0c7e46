package io.eventd.aggregator.deploy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

class ObjectStoreJobTest {
    private final Pipeline pipeline = PipelineFile.parse("""
            name: shop
            flink:
              execution.checkpointing.dir: s3://bucket/state/
              s3.access-key: credential-1
              s3.secret-key: credential-2
            source: {topics: [sales], time: {field: t}}
            metrics:
              sales: {window: 1m, values: {n: count(*)}}
            targets:
              pager: {type: webhook, url: "http://127.0.0.1/credential-3", token: credential-4}
            """, "test.yaml", Map.of());

    @Test
    void checkpointsToBucketWithoutCredentialsInGraphOrClusterConfiguration() throws IOException {
        var spec = new JobSpec(pipeline, DefinitionHistory.createInitial(pipeline), InputMode.STREAM);
        ConfiguredJob job = ConfiguredJob.of(
                new JobPlan(spec, null, List.of()),
                new ClusterDescriptor("", null, Map.of(), Map.of()),
                StateDirectory.open(pipeline.name(), pipeline.flink(), Path.of("unused")));

        assertThat(job.configuration().get(CheckpointingOptions.CHECKPOINTS_DIRECTORY))
                .isEqualTo("s3://bucket/state/shop/checkpoints/0");
        assertThat(new String(InstantiationUtil.serializeObject(job.buildJobGraph()), ISO_8859_1))
                .contains("s3://bucket/state")
                .doesNotContain("credential-");
        assertThat(FlinkConfigurations.forCluster(List.of(pipeline.flink())).toMap())
                .doesNotContainKeys("s3.access-key", "s3.secret-key");
    }
}
