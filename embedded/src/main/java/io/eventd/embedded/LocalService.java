package io.eventd.embedded;

import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** A server in a child process, with a directory and a loopback port that it keeps across restarts. */
public abstract sealed class LocalService implements AutoCloseable permits KafkaBroker, RedisServer {
    private static final Duration START_TIMEOUT = Duration.ofMinutes(5);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

    private final String name;
    private final ServiceDirectory directory;
    private final ServiceProfile profile;
    private volatile @Nullable ChildProcess process;

    LocalService(String name, Path directory, ServiceProfile profile) {
        this.name = name;
        this.directory = ServiceDirectory.acquire(directory);
        this.profile = profile;
    }

    public static boolean hasRunIn(Path directory) {
        return Files.exists(directory.resolve(ServiceDirectory.LOCK_FILE));
    }

    /** Prepares {@code directory} for a start, and returns the command that starts the server. */
    abstract List<String> prepareLaunch(Path directory, ServiceProfile profile) throws IOException;

    abstract boolean isReady(Path directory);

    public int getPort() {
        return directory.getPort();
    }

    /** Returns the current process, which {@link #restart} replaces. */
    public ChildProcess getProcess() {
        return Objects.requireNonNull(process);
    }

    public long pid() {
        return getProcess().pid();
    }

    /** Sends SIGKILL and waits for the process to exit. */
    public void kill() {
        getProcess().kill();
    }

    /** Kills the server if it is running, starts it on the same port and data, and waits until it is ready. */
    public void restart() {
        kill();
        launchProcess();
    }

    @Override
    public void close() {
        if (profile == ServiceProfile.TEMPORARY) {
            kill();
        } else {
            getProcess().close();
        }
        directory.close();
    }

    final void launchOrReleaseDirectory() {
        try {
            launchProcess();
        } catch (RuntimeException e) {
            directory.close();
            throw e;
        }
    }

    private void launchProcess() {
        Path path = directory.getPath();
        try {
            process = ChildProcess.start(prepareLaunch(path, profile), path.resolve("server.log"));
            ChildProcess started = getProcess();
            boolean readyOrExited =
                    Polling.waitUntil(START_TIMEOUT, POLL_INTERVAL, () -> isReady(path) || !started.isAlive());
            if (!readyOrExited || !started.isAlive()) {
                kill();
                throw new FatalException("The local " + name + " did not start. The end of " + started.getLogFile()
                        + ":\n" + started.readLogTail());
            }
        } catch (IOException e) {
            throw new FatalException("Cannot prepare the local " + name + " in " + path + " (" + e + ").", e);
        } catch (CancellationException e) {
            kill();
            throw e;
        }
    }
}
