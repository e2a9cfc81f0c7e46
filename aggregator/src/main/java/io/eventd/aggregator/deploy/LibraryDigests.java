package io.eventd.aggregator.deploy;

import io.eventd.core.Digests;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/** Identifies a build's libraries without reading their contents, and regardless of when they were packaged. */
final class LibraryDigests {
    private LibraryDigests() {}

    /** Digests the name and size of each jar in an installation's {@code lib} directory, other than eventd's own. */
    static String digestDirectory(Path directory) throws IOException {
        try (Stream<Path> paths = Files.list(directory)) {
            return Digests.digestValues(paths.map(Path::toFile)
                    .filter(file ->
                            file.getName().endsWith(".jar") && !file.getName().contains("eventd"))
                    .map(jar -> jar.getName() + " " + jar.length())
                    .sorted());
        }
    }

    /** Digests the name and checksum of each class in a jar that bundles its libraries. */
    static String digestShadedJar(Path jar) throws IOException {
        return digestEntries(jar, ".class");
    }

    /** Includes resources, which may hold a function's data. */
    static String digestPluginJar(Path jar) {
        try {
            return digestEntries(jar, "");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static String digestEntries(Path jar, String nameSuffix) throws IOException {
        try (ZipFile archive = new ZipFile(jar.toFile())) {
            return Digests.digestValues(archive.stream()
                    .filter(entry -> entry.getName().endsWith(nameSuffix))
                    .map(entry -> entry.getName() + " " + entry.getCrc())
                    .sorted());
        }
    }
}
