package io.eventd.aggregator.deploy;

import io.eventd.core.CodeLocations;
import io.eventd.core.Digests;
import io.eventd.core.FatalException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The job's classes. A cluster that was started from another build receives them as user code, which Flink loads in
 * preference to its classpath.
 *
 * @param files the contents of each class file and resource, by jar entry name
 * @param librariesDigest changes with the libraries that the job runs on
 * @param flinkJar the jar that also holds the libraries, for an external Flink cluster; null for a managed one
 */
public record JobArtifact(
        SortedMap<String, byte[]> files,
        String librariesDigest,
        @Nullable Path flinkJar) {
    private static final List<String> JOB_PACKAGES = List.of(
            "io/eventd/core", "io/eventd/formats", "io/eventd/kafka", "io/eventd/engine", "io/eventd/aggregator");

    /** Reads the classes of the running build. */
    public static JobArtifact ofCurrentBuild(@Nullable Path flinkJar) {
        SortedMap<String, byte[]> files = new TreeMap<>();
        try {
            for (String packagePath : JOB_PACKAGES) {
                for (URL root :
                        Collections.list(JobArtifact.class.getClassLoader().getResources(packagePath))) {
                    if (root.openConnection() instanceof JarURLConnection jarConnection) {
                        try (FileSystem jar =
                                FileSystems.newFileSystem(CodeLocations.toPath(jarConnection.getJarFileURL()))) {
                            collectFiles(jar.getPath(packagePath), packagePath, files);
                        }
                    } else {
                        collectFiles(CodeLocations.toPath(root), packagePath, files);
                    }
                }
            }
            return new JobArtifact(files, digestLibraries(flinkJar), flinkJar);
        } catch (IOException failure) {
            throw new FatalException("Cannot read eventd's own classes: " + failure, failure);
        }
    }

    private static String digestLibraries(@Nullable Path flinkJar) throws IOException {
        if (flinkJar != null && Files.isRegularFile(flinkJar)) {
            return LibraryDigests.digestShadedJar(flinkJar);
        }
        return LibraryDigests.digestDirectory(
                CodeLocations.findLocation(JobArtifact.class).resolveSibling("."));
    }

    private static void collectFiles(Path root, String packagePath, SortedMap<String, byte[]> files)
            throws IOException {
        try (Stream<Path> tree = Files.walk(root)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                files.putIfAbsent(packagePath + "/" + root.relativize(file), Files.readAllBytes(file));
            }
        }
    }

    public String computeBuildId() {
        return Digests.digestValues(Stream.of(Digests.digestBytes(files.values()), librariesDigest));
    }

    /** @param withLibraries true for an external cluster, which has only Flink on its classpath */
    byte[] buildJar(boolean withLibraries) {
        try {
            if (withLibraries) {
                if (flinkJar == null || !Files.exists(flinkJar)) {
                    throw new FatalException("The jar for an external Flink cluster is missing: " + flinkJar + ".");
                }
                return Files.readAllBytes(flinkJar);
            }
            ByteArrayOutputStream jar = new ByteArrayOutputStream();
            try (JarOutputStream out = new JarOutputStream(jar)) {
                for (var file : files.entrySet()) {
                    out.putNextEntry(new JarEntry(file.getKey()));
                    out.write(file.getValue());
                }
            }
            return jar.toByteArray();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
