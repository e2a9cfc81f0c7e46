package io.eventd.aggregator.launch;

import io.eventd.aggregator.deploy.ClusterDescriptor;
import io.eventd.aggregator.deploy.Deployment;
import io.eventd.aggregator.deploy.FlinkClusterClient;
import io.eventd.aggregator.deploy.FlinkConfigurations;
import io.eventd.aggregator.deploy.JobArtifact;
import io.eventd.aggregator.deploy.JobPlan;
import io.eventd.aggregator.deploy.JobPlanner;
import io.eventd.aggregator.deploy.StartupSubmitter;
import io.eventd.aggregator.deploy.UpgradeExecutor;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.sink.TransactionalIds;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.EventdException;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CommitMarker;
import io.eventd.engine.InputMode;
import io.eventd.kafka.KafkaClientFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.client.program.MiniClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.state.rocksdb.RocksDBOptions;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The aggregator on a Flink {@link MiniCluster} in this process. */
public final class LocalAggregator implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LocalAggregator.class);
    private static final int MAX_DEFAULT_PARALLELISM = 4;
    private static final long ABORT_TIMEOUT_SECONDS = 3;
    private static final long STARTUP_TIMEOUT_SECONDS = 60;

    private final StateDirectory stateDirectory;
    private final JobSupervisor supervisor;
    private final InputMode mode;
    private final Configuration configuration;
    private final MiniCluster cluster;

    /** Set once a job has been submitted whose open transactions {@link #close} must abort. */
    private @Nullable Pipeline streamPipeline;

    private LocalAggregator(
            StateDirectory stateDirectory, JobSupervisor supervisor, Map<String, String> flinkOptions, InputMode mode) {
        this.stateDirectory = stateDirectory;
        this.supervisor = supervisor;
        this.mode = mode;
        Map<String, String> localDefaults = Map.of(
                "rest.bind-port", "0",
                // Enough for any parallelism. The slots share RocksDB's memory, so an unused one costs nothing.
                "taskmanager.numberOfTaskSlots", String.valueOf(CommitMarker.KEY_GROUP_COUNT),
                // Within one process, a missed heartbeat can only mean that the whole process was paused.
                "heartbeat.interval", "10s",
                "heartbeat.timeout", "1d",
                "pekko.ask.timeout", "10min");
        configuration = FlinkConfigurations.forCluster(
                List.of(localDefaults, supervisor.getTempDirectoryOptions(), flinkOptions));
        // The JobManager shares this process with its tasks, so it has no standby.
        configuration.set(HighAvailabilityOptions.HA_MODE, HighAvailabilityMode.NONE.name());
        if (!configuration.contains(RocksDBOptions.FIX_PER_TM_MEMORY_SIZE)) {
            configuration.set(
                    RocksDBOptions.FIX_PER_TM_MEMORY_SIZE, configuration.get(TaskManagerOptions.MANAGED_MEMORY_SIZE));
        }
        cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setNumSlotsPerTaskManager(configuration.get(TaskManagerOptions.NUM_TASK_SLOTS))
                .build());
    }

    /** Returns the default Flink options of a job on this kind of cluster. The pipeline file overrides them. */
    public static Map<String, String> createJobDefaults(InputMode mode) {
        Map<String, String> defaults = new HashMap<>(Map.of(RocksDBOptions.USE_MANAGED_MEMORY.key(), "false"));
        int cores = Math.min(Runtime.getRuntime().availableProcessors(), MAX_DEFAULT_PARALLELISM);
        defaults.put("parallelism.default", String.valueOf(mode == InputMode.STREAM ? cores : 1));
        if (mode != InputMode.STREAM) {
            defaults.put("execution.checkpointing.interval", "250ms");
            // A run on files has its own broker and no outage to outlast, so a failure that repeats is permanent.
            defaults.put("restart-strategy.type", "fixed-delay");
            defaults.put("restart-strategy.fixed-delay.attempts", "2");
            defaults.put("restart-strategy.fixed-delay.delay", "200ms");
        }
        return defaults;
    }

    /** Locks the directory and starts Flink, which needs no broker yet. */
    public static LocalAggregator open(Pipeline pipeline, Path dataDirectory, InputMode mode) {
        ClassPreloader.preloadForStartup();
        StateDirectory stateDirectory = StateDirectory.open(pipeline.name(), pipeline.flink(), dataDirectory);
        JobSupervisor supervisor = new JobSupervisor(stateDirectory, dataDirectory);
        try {
            LocalAggregator aggregator = new LocalAggregator(stateDirectory, supervisor, pipeline.flink(), mode);
            aggregator.cluster.start();
            return aggregator;
        } catch (Exception failure) {
            supervisor.close();
            throw new FatalException("Flink failed to start: " + failure.getMessage(), failure);
        }
    }

    /** Opens an aggregator and submits the pipeline. */
    public static LocalAggregator start(Pipeline pipeline, Path dataDirectory, InputMode mode) {
        LocalAggregator aggregator = open(pipeline, dataDirectory, mode);
        try {
            aggregator.submit(pipeline, RestoreOptions.NONE);
            return aggregator;
        } catch (RuntimeException failure) {
            aggregator.close();
            throw failure;
        }
    }

    public void setFailureListener(JobFailureListener listener) {
        supervisor.setFailureListener(listener);
    }

    /** Waits for Kafka, and starts the job: for a stream, from the latest snapshot. */
    public void submit(Pipeline pipeline, RestoreOptions options) {
        if (mode == InputMode.STREAM) {
            supervisor.startStreamJob(createClient(), pipeline, options, createJobDefaults(mode), Map.of());
            streamPipeline = pipeline;
        } else {
            Deployment deployment = createDeployment(pipeline, null);
            KafkaClientFactory.of(pipeline).awaitBroker();
            JobPlan plan = JobPlanner.forFiles(pipeline, mode).plan();
            supervisor.startMonitoring(deployment, deployment.submitTemporary(plan));
        }
    }

    /** Upgrades a stopped pipeline, instead of {@link #submit}. The new job runs until {@link #close}. */
    public void upgrade(UpgradeExecutor executor) {
        executor.execute(createDeployment(
                executor.pipeline(), JobArtifact.ofCurrentBuild(null).computeBuildId()));
        streamPipeline = executor.pipeline();
    }

    /**
     * Takes a savepoint of a stopped pipeline, instead of {@link #submit}. The source and metrics are those of the
     * latest snapshot, not those of {@code pipeline}.
     */
    public StoragePath takeSavepoint(Pipeline pipeline, Duration timeout) {
        Deployment deployment = createDeployment(pipeline, null);
        StartupSubmitter.resumeUnchanged(deployment, pipeline, timeout);
        streamPipeline = pipeline;
        return deployment.takeSavepoint(timeout);
    }

    /** @param buildId may be null if no revision will be stored */
    private Deployment createDeployment(Pipeline pipeline, @Nullable String buildId) {
        FlinkClusterClient client = createClient();
        var descriptor = new ClusterDescriptor(client.address(), buildId, createJobDefaults(mode), Map.of());
        return new Deployment(pipeline.name(), stateDirectory, client, descriptor);
    }

    private FlinkClusterClient createClient() {
        return new FlinkClusterClient(new MiniClusterClient(configuration, cluster));
    }

    /** Fails with an {@link EventdException} if the job fails without restart. */
    public CompletableFuture<Void> termination() {
        return supervisor.termination();
    }

    /** Stops without a final checkpoint. The next start recovers uncommitted output from the last checkpoint and the input. */
    @Override
    public void close() {
        boolean running = !termination().isDone();
        supervisor.stopMonitoring();
        awaitClusterStartup();
        IOUtils.closeQuietly(cluster);
        if (running && streamPipeline != null) {
            abortOpenTransactions(streamPipeline);
        }
        supervisor.close();
    }

    /**
     * {@link MiniCluster#start} returns while the ResourceManager is still being created, and Flink can deadlock if it
     * is closed at that point. The cluster overview needs both the Dispatcher and the ResourceManager.
     */
    private void awaitClusterStartup() {
        if (cluster.isRunning()) {
            cluster.requestClusterOverview()
                    .orTimeout(STARTUP_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                    .exceptionally(failure -> null)
                    .join();
        }
    }

    /** Open transactions would block read-committed consumers until the next start. */
    private static void abortOpenTransactions(Pipeline pipeline) {
        // A thread of the common pool would not inherit the class loader that has Kafka's login handlers.
        CompletableFuture.runAsync(
                        () -> TransactionalIds.fenceProducers(pipeline, subtask -> true),
                        task -> Thread.ofPlatform()
                                .daemon()
                                .name("eventd-abort")
                                .start(task))
                .orTimeout(ABORT_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .exceptionally(failure -> {
                    LOG.info("Failed to abort open transactions; the next start will abort them", failure);
                    return null;
                })
                .join();
    }
}
