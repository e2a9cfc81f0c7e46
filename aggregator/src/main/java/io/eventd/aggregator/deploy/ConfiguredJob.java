package io.eventd.aggregator.deploy;

import io.eventd.aggregator.AggregatorJob;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.S3FileSystemFactory;
import io.eventd.core.config.Pipeline;
import io.eventd.engine.JobSpec;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A planned job with its Flink configuration, which includes the snapshot to restore and the checkpoint directory. */
record ConfiguredJob(JobSpec spec, ClusterDescriptor cluster, Configuration configuration) {
    /** A command reads the latest checkpoint while the job runs, which takes longer in an object store. */
    private static final int RETAINED_OBJECT_STORE_CHECKPOINTS = 5;

    static ConfiguredJob of(JobPlan plan, ClusterDescriptor cluster, StateDirectory stateDirectory) {
        JobSpec spec = plan.spec();
        Configuration configuration = cluster.createJobConfiguration(spec.pipeline())
                .set(PipelineOptions.NAME, spec.pipeline().name())
                .set(
                        CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                        stateDirectory.checkpoints().root().location() + "/"
                                + spec.definitions().checkpointBase())
                .set(CheckpointingOptions.CREATE_CHECKPOINT_SUB_DIR, false);
        if (!stateDirectory.root().isLocal()) {
            configuration.set(
                    CheckpointingOptions.MAX_RETAINED_CHECKPOINTS,
                    configuration.get(
                            CheckpointingOptions.MAX_RETAINED_CHECKPOINTS, RETAINED_OBJECT_STORE_CHECKPOINTS));
        }
        if (plan.snapshot() != null) {
            SavepointRestoreSettings.toConfiguration(plan.snapshot().toRestoreSettings(), configuration);
        }
        return new ConfiguredJob(spec, cluster, configuration);
    }

    int getParallelism() {
        return configuration.get(CoreOptions.DEFAULT_PARALLELISM);
    }

    JobGraph buildJobGraph() {
        StreamExecutionEnvironment environment = new StreamExecutionEnvironment(new Configuration(configuration));
        addOperators(environment);
        return environment.getStreamGraph().getJobGraph();
    }

    /** Submits through the environment of {@code flink run}, which owns the connection to the cluster. */
    void execute() throws Exception {
        List<String> jars = new ArrayList<>(configuration.get(PipelineOptions.JARS, List.of()));
        JobPlugins.listJars(spec.pipeline(), true)
                .forEach(jar -> jars.add(jar.toUri().toString()));
        StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment(
                jars.isEmpty() ? configuration : new Configuration(configuration).set(PipelineOptions.JARS, jars));
        addOperators(environment);
        environment.execute();
    }

    /** The graph is stored, so it omits the credentials that the job does not use: those of S3 and of the targets. */
    private void addOperators(StreamExecutionEnvironment environment) {
        Pipeline pipeline = spec.pipeline()
                .withTargets(List.of())
                .withFlink(
                        S3FileSystemFactory.removeClientOptions(spec.pipeline().flink()));
        AggregatorJob.buildJobGraph(environment, new JobSpec(pipeline, spec.definitions(), spec.mode()));
    }
}
