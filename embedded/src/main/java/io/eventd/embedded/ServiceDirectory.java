package io.eventd.embedded;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.eventd.core.FatalException;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The directory of one service. The owning process holds a file lock on it, and stores the service's port in it. */
final class ServiceDirectory implements AutoCloseable {
    private static final String PROPERTIES_FILE = "service.properties";
    static final String LOCK_FILE = "service.lock";
    private static final String FORMAT_VERSION = "1";

    // Closing any channel to a file releases this process's lock on it, so its own locks must not be probed.
    private static final Set<Path> LOCKED_DIRECTORIES = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final FileChannel lock;
    private final int port;

    private ServiceDirectory(Path path, FileChannel lock, int port) {
        this.path = path;
        this.lock = lock;
        this.port = port;
    }

    /** Locks {@code directory}, and reuses its previous port if that is still free. */
    static synchronized ServiceDirectory acquire(Path directory) {
        try {
            Path path = Files.createDirectories(directory).toRealPath();
            if (isLocked(path)) {
                throw new FatalException("Another eventd is running in " + directory
                        + ". Stop it first, or choose another data directory.");
            }
            FileChannel lock = FileChannel.open(path.resolve(LOCK_FILE), CREATE, WRITE);
            lock.lock();
            LOCKED_DIRECTORIES.add(path);
            int port = readStoredPort(path).filter(Ports::isFree).orElseGet(Ports::allocateFreePort);
            Path tempFile = Files.writeString(
                    path.resolve(PROPERTIES_FILE + ".new"), "format=" + FORMAT_VERSION + "\nport=" + port + "\n");
            Files.move(tempFile, path.resolve(PROPERTIES_FILE), ATOMIC_MOVE);
            return new ServiceDirectory(path, lock, port);
        } catch (IOException e) {
            throw new FatalException("Cannot write to " + directory + " (" + e + "). Choose another directory.", e);
        }
    }

    /** Returns the port of the service in {@code directory}, if a process holds its lock. */
    static synchronized Optional<Integer> findPortInUse(Path directory) {
        try {
            return isLocked(directory.toRealPath()) ? readStoredPort(directory) : Optional.empty();
        } catch (NoSuchFileException _) {
            return Optional.empty();
        } catch (IOException e) {
            throw new FatalException("Cannot read " + directory + " (" + e + ").", e);
        }
    }

    private static boolean isLocked(Path path) throws IOException {
        if (LOCKED_DIRECTORIES.contains(path)) {
            return true;
        }
        try (FileChannel probe = FileChannel.open(path.resolve(LOCK_FILE))) {
            return probe.tryLock(0, Long.MAX_VALUE, true) == null;
        } catch (NoSuchFileException _) {
            return false;
        }
    }

    private static Optional<Integer> readStoredPort(Path directory) throws IOException {
        Properties properties = new Properties();
        try (Reader reader = Files.newBufferedReader(directory.resolve(PROPERTIES_FILE))) {
            properties.load(reader);
        } catch (NoSuchFileException _) {
            return Optional.empty();
        }
        return Optional.ofNullable(properties.getProperty("port"))
                .filter(port -> FORMAT_VERSION.equals(properties.getProperty("format")))
                .map(Integer::valueOf);
    }

    Path getPath() {
        return path;
    }

    int getPort() {
        return port;
    }

    @Override
    public void close() {
        synchronized (ServiceDirectory.class) {
            try {
                if (lock.isOpen()) {
                    LOCKED_DIRECTORIES.remove(path);
                    lock.close();
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
