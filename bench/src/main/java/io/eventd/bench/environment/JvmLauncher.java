package io.eventd.bench.environment;

import static java.util.stream.Collectors.joining;

import io.eventd.core.FatalException;
import io.eventd.embedded.ChildProcess;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts eventd through {@code bin/eventd}, and other JVMs with the flags that this script gives the aggregator. */
public final class JvmLauncher {
    private static final String JAVA_OPTS_VARIABLE = "EVENTD_JAVA_OPTS";
    private static final String AOT_CACHE_VARIABLE = "EVENTD_AOT_CACHE";
    private static final String AOT_CACHE_OFF = "off";
    private static final String CLASSPATH = System.getProperty("java.class.path");

    private final Path libDirectory = Path.of(System.getProperty("bench.build"));
    private final String aotCacheSetting = System.getenv()
            .getOrDefault(AOT_CACHE_VARIABLE, libDirectory.resolveSibling("aot").toString());
    private final Path script;
    private final @Nullable Path recordingDirectory;
    private final List<String> flags;
    private int recordingCount;

    /** Reproduces the layout of the release archive, so that no timing includes a source check or a rebuild. */
    JvmLauncher(Path home, @Nullable Path recordingDirectory) throws IOException {
        this.recordingDirectory = recordingDirectory == null
                ? null
                : Files.createDirectories(recordingDirectory).toAbsolutePath();
        script = Files.createDirectories(home.resolve("bin")).resolve("eventd");
        Files.copy(Path.of(System.getProperty("bench.script")), script, StandardCopyOption.COPY_ATTRIBUTES);
        Files.createSymbolicLink(home.resolve("lib"), libDirectory);
        // A main class among the Java options precedes the script's -jar, so it runs instead of eventd.
        ChildProcess probe = ChildProcess.start(
                List.of(script.toString(), "aggregator"),
                Map.of(
                        "CLASSPATH",
                        CLASSPATH,
                        AOT_CACHE_VARIABLE,
                        AOT_CACHE_OFF,
                        JAVA_OPTS_VARIABLE,
                        buildJavaOpts(List.of(JvmLauncher.class.getName()))),
                home.resolve("probe.log"));
        if (probe.onExit().join() != 0) {
            throw new FatalException("bin/eventd did not start Java:\n" + probe.readLogTail());
        }
        flags = Files.readAllLines(probe.getLogFile()).stream()
                .filter(JvmLauncher::isSharedFlag)
                .toList();
    }

    /** Prints this JVM's flags. */
    public static void main(String[] arguments) {
        ManagementFactory.getRuntimeMXBean().getInputArguments().forEach(System.out::println);
    }

    /** Accepts tuning flags, and those that permit Unsafe and JNI. An AOT cache is valid only for eventd's class path. */
    private static boolean isSharedFlag(String flag) {
        return (flag.startsWith("-X") && !flag.startsWith("-XX:AOT"))
                || flag.startsWith("--sun-misc-unsafe-memory-access=")
                || flag.startsWith("--enable-native-access=");
    }

    List<String> flags() {
        return flags;
    }

    boolean usesAotCaches() {
        return !aotCacheSetting.equals(AOT_CACHE_OFF);
    }

    /** Otherwise eventd would train its cache in the background, during a measurement. */
    void buildEventdAotCache() {
        if (usesAotCaches()) {
            Measurements.waitForSuccessfulExit(ChildProcess.start(
                    List.of(script.toString(), "aot-cache"),
                    createScriptEnvironment(List.of()),
                    script.resolveSibling("aot-cache.log")));
        }
    }

    /** Returns whether a JVM with {@link #createAotCacheFlags} would write the cache, which it does at exit. */
    public boolean needsAotTraining(String cacheName) {
        return usesAotCaches() && !Files.exists(resolveAotCacheFile(cacheName));
    }

    /** Returns the flags that make a baseline use its AOT cache, or train it if it is missing. */
    public List<String> createAotCacheFlags(String cacheName) {
        if (!usesAotCaches()) {
            return List.of();
        }
        Path file = resolveAotCacheFile(cacheName);
        // With AOTMode=on, the JVM fails instead of ignoring an unusable cache.
        return needsAotTraining(cacheName)
                ? List.of("-XX:AOTCacheOutput=" + file)
                : List.of("-XX:AOTCache=" + file, "-XX:AOTMode=on");
    }

    /** A cache is valid for one class path, JVM and set of flags. It is deleted with the build. */
    private Path resolveAotCacheFile(String cacheName) {
        int fingerprint = Objects.hash(CLASSPATH, Runtime.version().toString(), flags);
        return libDirectory.resolveSibling("%s-%08x.aot".formatted(cacheName, fingerprint));
    }

    public ChildProcess startAggregator(String label, TemporaryPipeline temporaryPipeline, String... extraFlags) {
        return startScript(
                label,
                temporaryPipeline.directory(),
                List.of(extraFlags),
                "aggregator",
                temporaryPipeline.file(),
                "--data",
                temporaryPipeline.dataDirectory());
    }

    /** Starts an eventd command that logs to the directory. The label names its log and its recording. */
    public ChildProcess startEventd(String label, Path directory, Object... arguments) {
        return startScript(label, directory, List.of(), arguments);
    }

    private ChildProcess startScript(String label, Path directory, List<String> extraFlags, Object... arguments) {
        List<String> javaOptions = new ArrayList<>(createRecordingFlags(label));
        javaOptions.addAll(extraFlags);
        List<String> command = Stream.concat(Stream.of(script), Arrays.stream(arguments))
                .map(Object::toString)
                .toList();
        return ChildProcess.start(command, createScriptEnvironment(javaOptions), directory.resolve(label + ".log"));
    }

    private Map<String, String> createScriptEnvironment(List<String> javaOptions) {
        return Map.of(JAVA_OPTS_VARIABLE, buildJavaOpts(javaOptions), AOT_CACHE_VARIABLE, aotCacheSetting);
    }

    /**
     * Returns the command line that runs a benchmark class.
     *
     * @param usesKafkaStreams selects the RocksDB jar of Kafka Streams instead of Flink's, which has the same class
     *     names
     */
    public List<String> buildJavaCommand(
            Class<?> mainClass, boolean usesKafkaStreams, List<String> extraFlags, List<String> arguments) {
        String excludedJarPrefix = File.separator + (usesKafkaStreams ? "frocksdbjni-" : "rocksdbjni-");
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(flags);
        command.addAll(extraFlags);
        Stream.of("lang", "util", "time", "nio")
                .forEach(name -> command.add("--add-opens=java.base/java." + name + "=ALL-UNNAMED"));
        command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=error");
        command.add("-cp");
        command.add(Arrays.stream(CLASSPATH.split(File.pathSeparator))
                .filter(jar -> !jar.contains(excludedJarPrefix))
                .collect(joining(File.pathSeparator)));
        command.add(mainClass.getName());
        command.addAll(arguments);
        return command;
    }

    /** Returns the flags that write a flight recording at exit, or none if there is no recording directory. */
    public List<String> createRecordingFlags(String label) {
        return recordingDirectory == null
                ? List.of()
                : List.of(
                        "-XX:+UnlockDiagnosticVMOptions",
                        "-XX:+DebugNonSafepoints",
                        "-XX:StartFlightRecording=settings=profile,filename="
                                + recordingDirectory.resolve(++recordingCount + "-" + label + ".jfr"));
    }

    private static String buildJavaOpts(List<String> extraFlags) {
        return System.getenv().getOrDefault(JAVA_OPTS_VARIABLE, "") + " " + String.join(" ", extraFlags);
    }
}
