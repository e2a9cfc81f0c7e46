package io.eventd.cli.aot;

import static io.eventd.embedded.ChildProcess.AOT_CACHE_OPTION;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.service.TempDirectory;
import io.eventd.core.FatalException;
import io.eventd.core.Sleeps;
import io.eventd.core.plugin.PluginPath;
import io.eventd.embedded.ChildProcess;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.slf4j.LoggerFactory;

/**
 * The AOT cache of this JVM and this build of eventd.
 *
 * @param file named by the launcher, which passes it to Java once it exists
 */
public record AotCache(Path file) {
    /** The hidden option of {@code eventd aot-cache} that runs the {@link TrainingRun}. */
    public static final String TRAINING_OPTION = "--training-directory";

    private static final String FILE_PROPERTY = "eventd.aotCache";

    /** With the thresholds of the services, the training run selects only the methods that they would optimize too. */
    private static final String COMPILER_OPTIONS_PROPERTY = "eventd.compilerOptions";

    private static final Duration BACKGROUND_DELAY = Duration.ofMinutes(1);
    private static final Duration STEP_TIMEOUT = Duration.ofMinutes(20);
    private static final long MIN_SPARE_MEMORY_BYTES = 3L << 30;

    /** Several installations or JVMs may share a directory. */
    private static final int MAX_CACHE_FILES = 3;

    /** The user's options and plugins could open ports or write files, and the cache must not depend on them. */
    private static final Map<String, String> CLEARED_VARIABLES = Map.of(
            "JAVA_TOOL_OPTIONS", "", "JDK_JAVA_OPTIONS", "", "_JAVA_OPTIONS", "", PluginPath.ENVIRONMENT_VARIABLE, "");

    private static final List<String> JVM_OPTIONS = List.of(
            // The launcher's shared options turn off the log, which has the reason for a failure.
            "-Xlog:all=warning",
            "-XX:+UseSerialGC",
            // Java 25.0.3 can crash while it writes the configuration if Flink's RPC classes have been unloaded.
            "-Xnoclassgc",
            "-Xmx1g",
            "-XX:-UsePerfData",
            // Before Java 25.0.5, cached adapters crash on another CPU model (JDK-8388703), and images move between
            // hosts.
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-AOTAdapterCaching");

    /** Returns empty if the launcher uses no cache. */
    public static Optional<AotCache> find() {
        return Optional.ofNullable(System.getProperty(FILE_PROPERTY))
                .map(file -> new AotCache(Path.of(file).toAbsolutePath()));
    }

    /**
     * Calls {@link #ensureValid} at the lowest priority, if this process is still running after {@link
     * #BACKGROUND_DELAY}. The build ends with this process, and a failure only costs later commands the speed-up.
     */
    public void ensureValidInBackground(Class<?> mainClass) {
        Thread.ofPlatform().name("eventd-aot-cache").daemon().start(() -> {
            Sleeps.sleep(BACKGROUND_DELAY);
            try (ResourceScope scope = new ResourceScope()) {
                Runtime.getRuntime().addShutdownHook(new Thread(scope::close));
                if (hasSpareMemory()) {
                    ensureValid(scope, mainClass, ChildProcess.Priority.LOWEST);
                }
            } catch (RuntimeException failure) {
                LoggerFactory.getLogger(AotCache.class).debug("Failed to build the AOT cache {}", file, failure);
            }
        });
    }

    /** In a container, the total is its memory limit, which the training run must not make this process exceed. */
    private static boolean hasSpareMemory() {
        long totalBytes =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        return totalBytes - Runtime.getRuntime().maxMemory() >= MIN_SPARE_MEMORY_BYTES;
    }

    /** Builds the cache unless Java accepts the existing file. It waits for another process that is building one. */
    public void ensureValid(ResourceScope parent, Class<?> mainClass, ChildProcess.Priority priority) {
        if (isLoaded() && Files.exists(file)) {
            return;
        }
        Path directory = file.resolveSibling(".").normalize();
        try (ResourceScope scope = parent.register(new ResourceScope())) {
            Files.createDirectories(directory);
            scope.register(FileChannel.open(directory.resolve("build.lock"), CREATE, WRITE))
                    .lock();
            Path workDirectory = directory.resolve("build.tmp");
            // A process that was killed leaves this directory behind.
            FileUtils.deleteDirectory(workDirectory.toFile());
            scope.register(new TempDirectory(Files.createDirectory(workDirectory)));
            JavaRunner java = new JavaRunner(scope, mainClass, priority, workDirectory);
            if (!Files.exists(file) || java.verifyCache(file).isPresent()) {
                Files.move(java.createCache(), file, StandardCopyOption.ATOMIC_MOVE);
                deleteOldCaches(directory);
            }
        } catch (IOException failure) {
            throw new FatalException(
                    "Cannot write the AOT cache in " + directory + " (" + failure
                            + "). Set EVENTD_AOT_CACHE to a writable directory.",
                    failure);
        }
    }

    /** If Java rejects the cache that it was given, it runs without class data sharing, and not on its default archive. */
    private boolean isLoaded() {
        String givenFile = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption("AOTCache")
                .getValue();
        return Path.of(givenFile).toAbsolutePath().equals(file)
                && System.getProperty("java.vm.info", "").contains("sharing");
    }

    private static void deleteOldCaches(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            files.map(Path::toFile)
                    .filter(cache -> cache.getName().matches("eventd-\\d+\\.aot"))
                    .sorted(Comparator.comparingLong(File::lastModified).reversed())
                    .skip(MAX_CACHE_FILES)
                    .forEach(FileUtils::deleteQuietly);
        }
    }

    /** Runs eventd in child JVMs, which write only to {@code directory} and end with {@code scope}. */
    private record JavaRunner(ResourceScope scope, Class<?> mainClass, ChildProcess.Priority priority, Path directory) {
        /** {@code -XX:AOTCacheOutput} would create the cache in a grandchild process, which could outlive the scope. */
        Path createCache() {
            String configuration = "-XX:AOTConfiguration=" + directory.resolve("configuration");
            Path cache = directory.resolve("cache");
            runJava(List.of("-XX:AOTMode=record", configuration), "aot-cache", TRAINING_OPTION, directory.toString())
                    .or(() -> runJava(List.of("-XX:AOTMode=create", configuration, AOT_CACHE_OPTION + cache)))
                    .or(() -> verifyCache(cache))
                    .ifPresent(logTail -> {
                        throw new FatalException(
                                "Java failed to build the AOT cache. eventd works without it. The end of the log:\n"
                                        + logTail);
                    });
            return cache;
        }

        Optional<String> verifyCache(Path cache) {
            return runJava(List.of("-XX:AOTMode=on", AOT_CACHE_OPTION + cache), "--version");
        }

        /** Returns the end of the log if the JVM fails. */
        private Optional<String> runJava(List<String> aotOptions, String... arguments) {
            List<String> options = new ArrayList<>(ChildProcess.listSharedOptions());
            options.addAll(ChildProcess.listOptions(COMPILER_OPTIONS_PROPERTY));
            options.addAll(JVM_OPTIONS);
            options.addAll(aotOptions);
            options.add("-Djava.io.tmpdir=" + directory);
            options.add("-XX:ErrorFile=" + directory.resolve("crash.log"));
            ChildProcess process = ChildProcess.start(
                    ChildProcess.buildJavaCommand(mainClass.getName(), options, List.of(arguments)),
                    CLEARED_VARIABLES,
                    priority,
                    directory.resolve("java.log"));
            // After SIGTERM, a training run would still write its configuration.
            scope.<AutoCloseable>register(process::kill);
            int exitCode = process.onExit()
                    .completeOnTimeout(-1, STEP_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .join();
            return exitCode == 0 ? Optional.empty() : Optional.of(process.readLogTail());
        }
    }
}
