package io.eventd.embedded;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;

/** Locates executables on the PATH, and the cache directory for those that eventd downloads or builds. */
public final class ExecutableLocator {
    private ExecutableLocator() {}

    public static Optional<Path> findOnPath(String name) {
        return Arrays.stream(Objects.toString(System.getenv("PATH"), "").split(File.pathSeparator))
                .filter(directory -> !directory.isEmpty())
                .map(directory -> Path.of(directory, name).toAbsolutePath())
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    public static Path getCacheDirectory() {
        String cache = Objects.toString(System.getenv("XDG_CACHE_HOME"), "");
        return (cache.isEmpty() ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(cache))
                .resolve("eventd")
                .toAbsolutePath();
    }
}
