package io.eventd.embedded;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.eventd.core.FatalException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Finds a Redis server executable on the PATH or else in the cache directory, where {@code fetch-redis.sh} installs
 * one.
 */
final class RedisBinaryResolver {
    private RedisBinaryResolver() {}

    static synchronized Path resolveExecutable() {
        Optional<Path> installed =
                ExecutableLocator.findOnPath("redis-server").or(() -> ExecutableLocator.findOnPath("valkey-server"));
        if (installed.isPresent()) {
            return installed.get();
        }
        Path cacheDirectory = ExecutableLocator.getCacheDirectory().resolve("redis");
        Path executable = cacheDirectory.resolve("redis-server");
        try (FileChannel lock =
                FileChannel.open(Files.createDirectories(cacheDirectory).resolve("lock"), CREATE, WRITE)) {
            lock.lock();
            if (!isRunnable(executable, cacheDirectory)) {
                downloadRedis(cacheDirectory);
            }
            return executable;
        } catch (IOException e) {
            throw new FatalException(
                    "There is no redis-server on the PATH, and " + cacheDirectory + " is not writable (" + e
                            + "). Install Redis or Valkey, or set XDG_CACHE_HOME.",
                    e);
        }
    }

    /** A system upgrade can remove a library that the cached executable needs. */
    private static boolean isRunnable(Path executable, Path cacheDirectory) throws IOException {
        Path logFile = cacheDirectory.resolve("version.log");
        Files.deleteIfExists(logFile);
        return Files.isExecutable(executable) && runCommand(List.of(executable.toString(), "--version"), logFile);
    }

    private static void downloadRedis(Path cacheDirectory) throws IOException {
        System.err.println("There is no redis-server or valkey-server on the PATH. Fetching Redis with the system's"
                + " package manager, or from conda-forge, into " + cacheDirectory);
        Path script = cacheDirectory.resolve("fetch-redis.sh");
        try (var source = RedisBinaryResolver.class.getResourceAsStream("fetch-redis.sh")) {
            Files.write(script, source.readAllBytes());
        }
        Path logFile = cacheDirectory.resolve("fetch.log");
        if (!runCommand(List.of("/bin/sh", script.toString(), cacheDirectory.toString()), logFile)) {
            throw new FatalException("Could not fetch Redis; " + logFile + " lists the attempts."
                    + " Install Redis or Valkey so that redis-server or valkey-server is on the PATH.");
        }
        System.err.println("Fetched Redis with "
                + Files.readString(cacheDirectory.resolve("origin")).strip() + ".");
    }

    private static boolean runCommand(List<String> command, Path logFile) {
        return ChildProcess.start(command, logFile).onExit().join() == 0;
    }
}
