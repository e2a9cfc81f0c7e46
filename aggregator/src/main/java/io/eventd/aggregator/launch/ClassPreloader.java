package io.eventd.aggregator.launch;

import io.eventd.aggregator.AggregatorJob;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.core.CodeLocations;
import io.eventd.core.EventdException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.stored.JournalCodec;
import io.eventd.engine.JobSpec;
import io.eventd.formats.InputFormats;
import io.eventd.kafka.KafkaClientFactory;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.runtime.checkpoint.CheckpointCoordinator;
import org.apache.flink.runtime.dispatcher.Dispatcher;
import org.apache.flink.runtime.executiongraph.ExecutionGraph;
import org.apache.flink.runtime.jobmaster.JobMaster;
import org.apache.flink.runtime.resourcemanager.ResourceManager;
import org.apache.flink.runtime.scheduler.SchedulerBase;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackend;
import org.apache.flink.streaming.runtime.io.StreamTaskNetworkInput;
import org.apache.flink.streaming.runtime.operators.sink.SinkWriterOperatorFactory;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.RequestHeader;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Loads the job's classes on a background thread. In a JVM that has not run a task yet,
 * class loading takes most of the time of a failover.
 */
final class ClassPreloader {
    private static final String PIPELINE = """
            name: preload
            kafka: {bootstrap: "127.0.0.1:1"}
            source: {topics: [events], time: {field: time}}
            metrics:
              sums: {where: kind = 'a', by: [user], window: 1m, values: {n: count(*), mean: "round(avg(x), 2)"}}
            """;

    /** Each class selects its package and subpackages within its own jar. */
    private static final List<Class<?>> TASK_PACKAGES = List.of(
            AggregatorJob.class,
            JobSpec.class,
            StreamTask.class,
            StreamTaskNetworkInput.class,
            SinkWriterOperatorFactory.class,
            KeyGroupRange.class,
            EmbeddedRocksDBStateBackend.class,
            KafkaSink.class,
            KafkaProducer.class,
            RequestHeader.class);

    private ClassPreloader() {}

    /** Loads the classes that every job needs first, while Flink starts. */
    static void preloadForStartup() {
        startThread(() -> preload(List.of()));
    }

    /**
     * Runs the {@link TaskWarmup} and loads all classes that a task may need, while a TaskManager stands by.
     *
     * @param pipeline null if the TaskManager has no pipeline file
     */
    static void preloadForFailover(@Nullable Pipeline pipeline, Path tempDirectory) {
        startThread(() -> {
            try {
                TaskWarmup.run(pipeline == null ? parseSamplePipeline() : pipeline, tempDirectory);
            } finally {
                preload(TASK_PACKAGES);
            }
        });
    }

    /** Loads the classes that schedule a job, while a JobManager stands by. */
    static void preloadForTakeover() {
        startThread(() -> preload(List.of(
                AggregatorJob.class,
                Dispatcher.class,
                ResourceManager.class,
                JobMaster.class,
                SchedulerBase.class,
                ExecutionGraph.class,
                CheckpointCoordinator.class)));
    }

    /** Loads the client of an object store by means of one request, and reports an inaccessible bucket early. */
    static void preloadFileSystem(StateDirectory stateDirectory) {
        Thread.ofPlatform().name("eventd-file-system-preloader").daemon().start(() -> {
            try {
                stateDirectory.deploymentStateFile().exists();
            } catch (EventdException failure) {
                LoggerFactory.getLogger(ClassPreloader.class).warn("{}", failure.getMessage());
            }
        });
    }

    private static void startThread(ThrowingRunnable<IOException> preloading) {
        Thread.ofPlatform().name("eventd-class-preloader").daemon().start(() -> {
            try {
                preloading.run();
            } catch (IOException | RuntimeException | UnsatisfiedLinkError failure) {
                LoggerFactory.getLogger(ClassPreloader.class)
                        .debug("Class preloading failed; tasks will load classes on demand", failure);
            }
        });
    }

    private static Pipeline parseSamplePipeline() {
        return PipelineFile.parse(PIPELINE, "preload", Map.of());
    }

    private static void preload(List<Class<?>> packages) throws IOException {
        Pipeline pipeline = parseSamplePipeline();
        CompiledSource.ofAll(PipelinePlan.of(pipeline)).forEach(InputFormats::createDecoder);
        JournalCodec.decode(JournalCodec.encode(new CommitMarker(1, 1, 0, 0)));
        JournalCodec.decode(JournalCodec.encode(DefinitionHistory.createInitial(pipeline)));
        ApiKeys.clientApis();
        // A consumer does not connect until it is polled.
        KafkaClientFactory.of(pipeline).createConsumer().close();
        for (Class<?> member : packages) {
            linkPackage(member);
        }
    }

    private static void linkPackage(Class<?> member) throws IOException {
        Path source = CodeLocations.findLocation(member);
        if (!Files.isRegularFile(source)) {
            return;
        }
        try (FileSystem jar = FileSystems.newFileSystem(source);
                Stream<Path> files =
                        Files.walk(jar.getPath(member.getPackageName().replace('.', '/')))) {
            files.map(Path::toString)
                    .filter(file -> file.endsWith(".class"))
                    .forEach(
                            file -> linkClass(file.replaceFirst("\\.class$", "").replace('/', '.')));
        }
    }

    /** Reflecting on its constructors links and verifies a class without initializing it. */
    @SuppressWarnings("ReturnValueIgnored")
    private static void linkClass(String name) {
        try {
            Class.forName(name, false, ClassPreloader.class.getClassLoader()).getDeclaredConstructors();
        } catch (ClassNotFoundException | LinkageError missingOptionalDependency) {
            // The job cannot load this class either, so it does not need it.
        }
    }
}
