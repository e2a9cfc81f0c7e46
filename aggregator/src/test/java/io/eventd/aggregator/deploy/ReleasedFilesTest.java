package io.eventd.aggregator.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pins the files that other builds read and write. Version 0.1.0 produced the JSON and the digests. */
class ReleasedFilesTest {
    private static final String PIPELINE = """
            name: shop
            flink: {parallelism.default: 2, taskmanager.memory.managed.size: 128m}
            kafka: {bootstrap: "127.0.0.1:9092", properties: {client.rack: a}}
            redis: {uri: "redis://127.0.0.1:6379"}
            source: {topics: [sales], time: {field: t}}
            metrics:
              sales: {by: [province], window: 1m, ttl: 1h, keep: [windows, latest], values: {total: sum(amount)}}
            """;
    private static final String RELEASES_JSON = """
            {"format":1,"pipeline":"shop",\
            "current":{"id":"r1","file":"e58cafff37b0","connections":"592fc17e675e","flinkOptions":"90406f90913f",\
            "build":"0123456789ab","parallelism":2,"after":41},\
            "intent":{"file":"f2",\
            "choices":{"reset":true,"reprocess":false,"savepoint":"file:///savepoints/savepoint-1"}},\
            "candidate":{"id":"r2","file":"f2","connections":"c2","flinkOptions":"o2",\
            "build":"b2","parallelism":3,"after":57},\
            "superseded":["f0"],"reprocessedAt":1001}""";
    private static final String HOST_JSON = """
            {"address":"http://127.0.0.1:8081","build":"0123456789ab",\
            "defaults":{"parallelism.default":"2"},"overrides":{"rest.port":"8081"}}""";
    private static final JobRevision CURRENT =
            new JobRevision("r1", "e58cafff37b0", "592fc17e675e", "90406f90913f", "0123456789ab", null, 2, 41);

    @TempDir
    Path root;

    @Test
    void readsAndWritesReleasedDeploymentState() throws IOException {
        var options = new RestoreOptions(true, false, "file:///savepoints/savepoint-1", null);
        var candidate = new JobRevision("r2", "f2", "c2", "o2", "b2", null, 3, 57);
        var expected = new DeploymentState(
                1, "shop", CURRENT, new DeploymentState.PendingUpgrade("f2", options), candidate, Set.of("f0"), 1001);
        Path file = Files.writeString(root.resolve("releases.json"), RELEASES_JSON);
        assertThat(DeploymentState.read(new StateDirectory(root))).isEqualTo(expected);

        Files.delete(file);
        expected.save(new StateDirectory(root));
        assertThat(file).hasContent(RELEASES_JSON);
    }

    @Test
    void readsAndWritesReleasedClusterDescriptor() {
        var expected = new ClusterDescriptor(
                "http://127.0.0.1:8081",
                "0123456789ab",
                Map.of("parallelism.default", "2"),
                Map.of("rest.port", "8081"));
        expected.save(new StateDirectory(root));

        assertThat(root.resolve("jobs/host.json")).hasContent(HOST_JSON);
        assertThat(ClusterDescriptor.find(new StateDirectory(root))).contains(expected);
    }

    @Test
    void computesReleasedDigests() {
        assertThat(JobRevision.of(PipelineFile.parse(PIPELINE, "test.yaml", Map.of()), "0123456789ab", 2, 41))
                .usingRecursiveComparison()
                .ignoringFields("id")
                .isEqualTo(CURRENT);
    }

    @Test
    void storesJobGraphAndJarUnderReleasedNames() {
        Pipeline pipeline = PipelineFile.parse(PIPELINE, "test.yaml", Map.of());
        var spec = new JobSpec(pipeline, DefinitionHistory.createInitial(pipeline), InputMode.STREAM);
        var cluster = new ClusterDescriptor("", "another-build", Map.of(), Map.of());
        ConfiguredJob job = ConfiguredJob.of(new JobPlan(spec, null, List.of()), cluster, new StateDirectory(root));
        JobGraphStore store = JobGraphStore.of(new StateDirectory(root));

        JobRevision revision = store.add(job, JobArtifact.ofCurrentBuild(null), 0);

        assertThat(root.resolve("jobs/release-" + revision.id() + ".graph")).isNotEmptyFile();
        assertThat(root.resolve("jobs/release-" + revision.id() + ".jar")).isNotEmptyFile();
        assertThat(store.load(revision).getName()).isEqualTo("shop");
        assertThat(store.load(revision).getUserJars()).hasSize(1);
    }
}
