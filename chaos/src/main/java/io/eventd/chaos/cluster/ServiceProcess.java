package io.eventd.chaos.cluster;

import io.eventd.core.FatalException;
import io.eventd.embedded.ChildProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** One of eventd's services, which can be killed and restarted. */
public final class ServiceProcess {
    private final String name;
    private final ServiceCommandFactory commandFactory;
    private final List<String> jvmOptions;
    private final Path directory;
    private final Function<String, List<String>> argumentFactory;

    private volatile @Nullable ChildProcess process;
    private int startCount;
    private long logBytesAtStart;
    private boolean expectedAlive;

    /** @param argumentFactory returns the command's arguments for an {@linkplain #getInstanceId instance id} */
    ServiceProcess(
            String name,
            ServiceCommandFactory commandFactory,
            List<String> jvmOptions,
            Path parentDirectory,
            Function<String, List<String>> argumentFactory) {
        this.name = name;
        this.commandFactory = commandFactory;
        this.jvmOptions = jvmOptions;
        this.directory = parentDirectory.resolve(name);
        this.argumentFactory = argumentFactory;
    }

    /** Returns the current process's Flink resource id or Kafka client id, which changes at each start. */
    public String getInstanceId() {
        return name + "." + startCount;
    }

    public ChildProcess getProcess() {
        return Objects.requireNonNull(process);
    }

    public void start() {
        Path tempDirectory = directory.resolve("tmp");
        try {
            FileUtils.deleteDirectory(tempDirectory.toFile());
            Files.createDirectories(tempDirectory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        startCount++;
        logBytesAtStart = getLogFile().toFile().length();
        List<String> options = new ArrayList<>(jvmOptions);
        options.addAll(List.of("-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData", "-Djava.io.tmpdir=" + tempDirectory));
        process = ChildProcess.start(
                commandFactory.createCommand(options, argumentFactory.apply(getInstanceId())), getLogFile());
        expectedAlive = true;
    }

    /** Sends SIGKILL and waits for the process to exit. */
    public void kill() {
        expectedAlive = false;
        if (process != null) {
            getProcess().kill();
        }
    }

    /** Lets the current process exit by itself without failing the run. */
    public void expectExit() {
        expectedAlive = false;
    }

    /** Returns the output of the current process, without that of its predecessors. */
    public String readOutput() {
        try (InputStream log = Files.newInputStream(getLogFile())) {
            log.skipNBytes(logBytesAtStart);
            return new String(log.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path getLogFile() {
        return directory.resolve("server.log");
    }

    void checkAlive() {
        if (expectedAlive && !getProcess().isAlive()) {
            throw new FatalException(name + " exited unexpectedly with status "
                    + getProcess().onExit().join() + ". The end of its log:\n"
                    + getProcess().readLogTail());
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
