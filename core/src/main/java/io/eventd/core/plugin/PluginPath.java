package io.eventd.core.plugin;

import io.eventd.core.FatalException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/**
 * The plugin jars of this process. Functions, Kafka's login handlers and JAAS modules are all loaded through the
 * thread's context class loader. In a Flink task, that loader has the copies that were submitted with the job.
 */
public final class PluginPath {
    public static final String ENVIRONMENT_VARIABLE = "EVENTD_PLUGINS";

    private static final String API_CLASS_FILE = "io/eventd/core/plugin/ScalarFunction.class";

    private static volatile List<Path> installedJars = List.of();

    private PluginPath() {}

    /**
     * Makes plugins visible to the current thread, and to the threads that it starts afterwards.
     *
     * @param pathList jars and directories of jars, separated as on a class path
     */
    public static void install(String pathList) {
        installedJars = Stream.of(pathList.split(File.pathSeparator, -1))
                .filter(entry -> !entry.isEmpty())
                .flatMap(entry -> expandEntry(Path.of(entry).toAbsolutePath().normalize()).stream())
                .distinct()
                .toList();
        if (!installedJars.isEmpty()) {
            installedJars.forEach(PluginPath::validateJar);
            Thread thread = Thread.currentThread();
            thread.setContextClassLoader(createClassLoader(installedJars, thread.getContextClassLoader()));
        }
    }

    public static List<Path> getInstalledJars() {
        return installedJars;
    }

    static List<Path> listJars(Path directory) {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> String.valueOf(file.getFileName()).matches("[^.].*\\.jar"))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new FatalException("Cannot list the plugins in " + directory + ". Check its permissions.", e);
        }
    }

    static ClassLoader createClassLoader(List<Path> jars, ClassLoader parent) {
        return new URLClassLoader(jars.stream().map(PluginPath::toUrl).toArray(URL[]::new), parent);
    }

    private static List<Path> expandEntry(Path entry) {
        if (!Files.exists(entry)) {
            throw new FatalException(ENVIRONMENT_VARIABLE + " names " + entry + ", which does not exist.");
        }
        return Files.isDirectory(entry) ? listJars(entry) : List.of(entry);
    }

    /** A class loader skips an unreadable jar silently. */
    private static void validateJar(Path jar) {
        try (ZipFile archive = new ZipFile(jar.toFile())) {
            if (archive.getEntry(API_CLASS_FILE) != null) {
                throw new FatalException("The plugin " + jar
                        + " contains eventd's own classes. Build it with eventd-core in the scope provided.");
            }
        } catch (IOException e) {
            throw new FatalException(
                    "The plugin " + jar + " is not a readable jar (" + e.getMessage() + "). Replace or remove it.", e);
        }
    }

    private static URL toUrl(Path jar) {
        try {
            return jar.toUri().toURL();
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }
}
