package io.eventd.aggregator.launch;

import io.eventd.aggregator.deploy.FlinkConfigurations;
import io.eventd.aggregator.storage.S3FileSystemFactory;
import io.eventd.core.config.Pipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.runtime.taskexecutor.TaskExecutorResourceUtils;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;
import org.jspecify.annotations.Nullable;

/** A TaskManager, which registers with a {@link JobManagerProcess} and retries for as long as that is unreachable. */
public final class TaskManagerProcess {
    private static final Map<String, String> DEFAULTS = Map.of("taskmanager.numberOfTaskSlots", "2");

    private TaskManagerProcess() {}

    /** Like {@link #run(Map)}, with the same options for the cluster as the pipeline's JobManagers, and a warm-up on its metrics. */
    public static void run(Pipeline pipeline, Path dataDirectory, Map<String, String> flinkOptions) {
        ClusterSettings settings = ClusterSettings.resolve(pipeline, dataDirectory, flinkOptions);
        ClassPreloader.preloadFileSystem(settings.stateDirectory());
        runTaskManager(pipeline, settings.flinkOptions());
    }

    /** Runs until the process ends. */
    public static void run(Map<String, String> flinkOptions) {
        runTaskManager(null, flinkOptions);
    }

    private static void runTaskManager(@Nullable Pipeline pipeline, Map<String, String> flinkOptions) {
        S3FileSystemFactory.setClientOptions(flinkOptions);
        Configuration configuration = FlinkConfigurations.forCluster(List.of(DEFAULTS, flinkOptions));
        ClassPreloader.preloadForFailover(pipeline, Path.of(ConfigurationUtils.parseTempDirectories(configuration)[0]));
        // Flink's start scripts did not size this JVM, so its memory options need local defaults.
        TaskManagerRunner.runTaskManagerProcessSecurely(
                TaskExecutorResourceUtils.adjustForLocalExecution(configuration));
    }
}
