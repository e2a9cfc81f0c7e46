package io.eventd.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.FatalException;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A process that terminates when this JVM does, even after SIGKILL. Its output is appended to a log file. */
public final class ChildProcess implements AutoCloseable {
    /**
     * Only this JVM holds the write end of the child's standard input, so the kernel closes it when the JVM exits. A
     * watchdog waits for that, while the shell execs the command and so keeps its process id. The watchdog is a
     * separate process because a suspended child cannot act. Linux's parent-death signal is unsuitable: macOS lacks it,
     * and it fires when the starting thread ends.
     */
    private static final String WATCHDOG_SCRIPT = """
            exec 3<&0 </dev/null
            (trap '' HUP INT TERM TSTP; read -r _ <&3; kill -9 $$) >/dev/null 2>&1 &
            trap '' INT
            exec "$@" 3<&-
            """;

    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(20);
    private static final int LOG_TAIL_BYTES = 2000;

    /** The prefix of the option that names the AOT cache file. */
    public static final String AOT_CACHE_OPTION = "-XX:AOTCache=";

    public enum Priority {
        NORMAL,
        LOWEST
    }

    private final Process process;
    private final Path logFile;

    /** Created at the start. After an exit, {@link Process#onExit} would wait for whatever has reused the process id. */
    private final CompletableFuture<Integer> exitStatus;

    private ChildProcess(Process process, Path logFile) {
        this.process = process;
        this.logFile = logFile;
        exitStatus = process.onExit().thenApply(Process::exitValue);
    }

    public static ChildProcess start(List<String> command, Path logFile) {
        return start(command, Map.of(), logFile);
    }

    /** Starts {@code command} with {@code environment} added to this process's environment. */
    public static ChildProcess start(List<String> command, Map<String, String> environment, Path logFile) {
        return start(command, environment, Priority.NORMAL, logFile);
    }

    public static ChildProcess start(
            List<String> command, Map<String, String> environment, Priority priority, Path logFile) {
        List<String> commandLine = new ArrayList<>();
        switch (priority) {
            // In its own session the child does not receive the terminal's Ctrl-C, so the parent controls the shutdown
            // order.
            case NORMAL ->
                ExecutableLocator.findOnPath("setsid").ifPresent(setsid -> commandLine.add(setsid.toString()));
            // Linux may share the CPU equally among sessions, whatever their niceness, so this child stays in ours.
            case LOWEST -> commandLine.addAll(List.of("nice", "-n", "19"));
        }
        commandLine.addAll(List.of("/bin/sh", "-c", WATCHDOG_SCRIPT, "eventd-watchdog"));
        commandLine.addAll(command);
        ProcessBuilder builder = new ProcessBuilder(commandLine)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(logFile.toFile()));
        builder.environment().putAll(environment);
        try {
            Files.createDirectories(logFile.toAbsolutePath().getParent());
            return new ChildProcess(builder.start(), logFile);
        } catch (IOException e) {
            throw new FatalException("Cannot start " + command.getFirst() + ": " + e.getMessage(), e);
        }
    }

    /** Starts a main class in a new JVM, on this JVM's classpath. */
    public static ChildProcess startJava(
            String mainClass, List<String> jvmOptions, List<String> arguments, Path logFile) {
        return start(buildJavaCommand(mainClass, jvmOptions, arguments), logFile);
    }

    public static List<String> buildJavaCommand(String mainClass, List<String> jvmOptions, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(String.join(File.separator, System.getProperty("java.home"), "bin", "java"));
        // Kafka, Flink and their libraries use sun.misc.Unsafe and JNI, about which the JVM would print warnings.
        command.addAll(List.of("--sun-misc-unsafe-memory-access=allow", "--enable-native-access=ALL-UNNAMED"));
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass));
        command.addAll(arguments);
        return command;
    }

    /** Returns {@code jvmOptions}, after the options with which a child JVM uses this JVM's AOT cache. */
    public static List<String> addAotCacheOptions(List<String> jvmOptions) {
        List<String> options = new ArrayList<>(listSharedOptions());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.startsWith(AOT_CACHE_OPTION))
                .forEach(options::add);
        options.addAll(jvmOptions);
        return options;
    }

    /** Returns the launcher's options for every JVM that builds or uses the AOT cache, or none without the launcher. */
    public static List<String> listSharedOptions() {
        return listOptions("eventd.sharedOptions");
    }

    /** Returns the JVM options that the launcher has put in the system property {@code propertyName}. */
    public static List<String> listOptions(String propertyName) {
        String options = System.getProperty(propertyName);
        return options == null ? List.of() : List.of(options.split(" ", -1));
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Completes with the exit status. */
    public CompletableFuture<Integer> onExit() {
        return exitStatus.copy();
    }

    public Path getLogFile() {
        return logFile;
    }

    /** Returns the end of the log, for an error message. */
    public String readLogTail() {
        try (RandomAccessFile file = new RandomAccessFile(logFile.toFile(), "r")) {
            byte[] tail = new byte[(int) Math.min(file.length(), LOG_TAIL_BYTES)];
            file.seek(file.length() - tail.length);
            file.readFully(tail);
            return new String(tail, UTF_8).strip();
        } catch (IOException e) {
            return "(" + e.getMessage() + ")";
        }
    }

    /** Sends SIGKILL and waits for the process to exit. */
    public void kill() {
        process.destroyForcibly();
        exitStatus.join();
    }

    /** Sends SIGSTOP. */
    public void suspend() {
        sendSignal("STOP");
    }

    /** Sends SIGCONT. */
    public void resume() {
        sendSignal("CONT");
    }

    /** Sends SIGTERM, and SIGKILL after {@link #SHUTDOWN_TIMEOUT}. */
    @Override
    public void close() {
        // Process.destroy would also close the pipe, and the watchdog would kill the child immediately.
        process.toHandle().destroy();
        resume();
        onExit().completeOnTimeout(0, SHUTDOWN_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        kill();
    }

    private void sendSignal(String signalName) {
        if (!process.isAlive()) {
            return;
        }
        try {
            new ProcessBuilder("/bin/sh", "-c", "kill -s " + signalName + " " + pid())
                    .start()
                    .onExit()
                    .join();
        } catch (IOException e) {
            throw new FatalException("Cannot signal process " + pid() + ": " + e.getMessage(), e);
        }
    }
}
