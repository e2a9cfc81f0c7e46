package io.eventd.chaos.upgrade;

import static io.eventd.testing.Waits.waitUntil;

import io.eventd.aggregator.launch.FlinkMain;
import io.eventd.chaos.storage.S3Server;
import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.Ports;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint;

/** A TaskManager, JobManagers and Flink's CLI, with only the jars of Flink's distribution on the classpath. */
final class ExternalFlinkCluster implements AutoCloseable {
    static final Path JOB_JAR =
            Path.of("../aggregator/target/eventd-aggregator.jar").toAbsolutePath();

    private static final String DISTRIBUTION_JAR_PATTERN =
            "(flink-(?!connector-kafka)|frocksdb|kryo|minlog|reflectasm|objenesis"
                    + "|snakeyaml-engine|javassist|jsr305|slf4j|snappy|lz4|async-profiler|commons-(cli|io|lang3|text|math3|compress|collections)).*";

    private final Path directory;
    private final int port = Ports.allocateFreePort();
    private final List<String> clusterArguments = new ArrayList<>();
    private final List<ChildProcess> processes = new ArrayList<>();

    /**
     * Starts the TaskManager.
     *
     * @param options override the configuration of every process. With {@code s3.endpoint}, they have the S3 plugin
     */
    ExternalFlinkCluster(Path directory, int slotCount, Map<String, String> options) throws IOException {
        this.directory = directory;
        options.forEach((name, value) -> clusterArguments.addAll(List.of("-D", name + "=" + value)));
        clusterArguments.addAll(List.of("--configDir", directory.toString()));
        if (options.containsKey("s3.endpoint")) {
            Files.copy(
                    S3Server.PLUGIN_JAR,
                    Files.createDirectories(directory.resolve("plugins/s3")).resolve("s3.jar"));
        }
        Files.writeString(directory.resolve("config.yaml"), """
                jobmanager: {rpc: {address: 127.0.0.1, port: %d}, bind-host: 127.0.0.1}
                rest: {address: 127.0.0.1, bind-address: 127.0.0.1, port: %d}
                io.tmp.dirs: %s
                execution.checkpointing.dir: file://%s
                taskmanager:
                  host: 127.0.0.1
                  bind-host: 127.0.0.1
                  numberOfTaskSlots: %d
                  cpu.cores: 1
                  memory:
                    task: {heap.size: 256m, off-heap.size: 64m}
                    framework: {heap.size: 128m, off-heap.size: 128m}
                    managed.size: 128m
                    network: {min: 32m, max: 32m}
                    jvm-metaspace.size: 256m
                    jvm-overhead: {min: 192m, max: 192m}
                """.formatted(
                        Ports.allocateFreePort(),
                        port,
                        directory,
                        Files.createDirectories(directory.resolve("state")),
                        slotCount));
        startProcess("org.apache.flink.runtime.taskexecutor.TaskManagerRunner", clusterArguments);
    }

    ExternalFlinkCluster startSessionJobManager() {
        startProcess("org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint", clusterArguments);
        return this;
    }

    /** Starts a JobManager that runs the {@code main} of {@link #JOB_JAR}, as {@code standalone-job.sh} does. */
    ChildProcess startApplicationJobManager(String... jobArguments) throws IOException {
        Path jar = Files.createDirectories(directory.resolve("usrlib")).resolve("job.jar");
        if (!Files.exists(jar)) {
            Files.copy(JOB_JAR, jar);
        }
        List<String> arguments = new ArrayList<>(clusterArguments);
        arguments.addAll(List.of("-D", "rest.bind-port=0", "--job-classname", FlinkMain.class.getName()));
        arguments.addAll(List.of(jobArguments));
        return startProcess(StandaloneApplicationClusterEntryPoint.class.getName(), arguments);
    }

    String getAddress() {
        return "http://127.0.0.1:" + port;
    }

    /** Runs {@code flink} and waits for it to exit. */
    ChildProcess runCli(String... arguments) {
        ChildProcess process = startProcess("org.apache.flink.client.cli.CliFrontend", List.of(arguments));
        waitUntil(() -> !process.isAlive());
        return process;
    }

    private ChildProcess startProcess(String mainClass, List<String> arguments) {
        List<String> options = List.of(
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx512m",
                // As in the distribution's env.java.opts.all.
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
        List<String> command = ChildProcess.buildJavaCommand(mainClass, options, arguments);
        int classPathIndex = command.indexOf("-cp") + 1;
        command.set(
                classPathIndex,
                Stream.of(command.get(classPathIndex).split(File.pathSeparator))
                        .filter(entry -> new File(entry).getName().matches(DISTRIBUTION_JAR_PATTERN))
                        .collect(Collectors.joining(File.pathSeparator)));
        Path log = directory.resolve(processes.size() + ".log");
        Map<String, String> environment = new HashMap<>(S3Server.CLIENT_ENVIRONMENT);
        environment.put("FLINK_CONF_DIR", directory.toString());
        environment.put("FLINK_LIB_DIR", directory.resolve("lib").toString());
        environment.put("FLINK_PLUGINS_DIR", directory.resolve("plugins").toString());
        processes.add(ChildProcess.start(command, environment, log));
        return processes.getLast();
    }

    @Override
    public void close() {
        processes.forEach(ChildProcess::kill);
    }
}
