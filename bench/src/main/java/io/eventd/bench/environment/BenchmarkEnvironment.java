package io.eventd.bench.environment;

import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.ServiceProfile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** One broker, and a temporary directory for everything that runs against it. */
public final class BenchmarkEnvironment implements AutoCloseable {
    private final Path directory;
    private final JvmLauncher launcher;
    private final KafkaBroker broker;
    private final Thread shutdownHook = new Thread(this::stop);

    private BenchmarkEnvironment(@Nullable Path recordingDirectory) throws IOException {
        directory = Files.createTempDirectory("eventd-bench-");
        launcher = new JvmLauncher(directory.resolve("eventd"), recordingDirectory);
        launcher.buildEventdAotCache();
        // The broker stands in for a replicated cluster, which does not fsync each write.
        broker = KafkaBroker.start(
                directory.resolve("kafka"),
                ServiceProfile.PERSISTENT,
                Map.of("log.flush.interval.messages", Long.toString(Long.MAX_VALUE)));
        Runtime.getRuntime().addShutdownHook(shutdownHook);
    }

    /** With a directory for recordings, eventd runs under Java Flight Recorder. */
    public static BenchmarkEnvironment start(@Nullable Path recordingDirectory) throws IOException {
        return new BenchmarkEnvironment(recordingDirectory);
    }

    public JvmLauncher launcher() {
        return launcher;
    }

    public BenchmarkTarget target() {
        return new BenchmarkTarget(broker.getBootstrapServers(), directory);
    }

    /** Times an eventd command from the start of its process to its successful exit. */
    public double measureCommandSeconds(Object... arguments) {
        long startNanos = System.nanoTime();
        Measurements.waitForSuccessfulExit(launcher.startEventd("command", directory, arguments));
        return Measurements.secondsSince(startNanos);
    }

    public String describe() {
        return "%d cores, Java %s, parallelism %d, AOT caches %s. JVM flags: `%s`.\n"
                .formatted(
                        Runtime.getRuntime().availableProcessors(),
                        Runtime.version(),
                        BenchmarkTarget.PARALLELISM,
                        launcher.usesAotCaches() ? "on" : "off",
                        String.join(" ", launcher.flags()));
    }

    private void stop() {
        ProcessHandle.current().children().toList().forEach(child -> {
            child.destroyForcibly();
            child.onExit().join();
        });
        FileUtils.deleteQuietly(directory.toFile());
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(shutdownHook);
        stop();
    }
}
