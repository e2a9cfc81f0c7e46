package io.eventd.aggregator.storage;

import io.eventd.core.CodeLocations;
import io.eventd.core.FatalException;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.PluginFileSystemFactory;
import org.apache.flink.core.plugin.PluginDescriptor;
import org.apache.flink.core.plugin.PluginLoader;
import org.jspecify.annotations.Nullable;

/**
 * Provides the scheme {@code s3} in eventd's own processes. It loads Flink's S3 plugin, which is not on the class path,
 * when the first path needs it.
 *
 * <p>The client's options are kept out of Flink's configuration, because the REST API and the log would show some of
 * the credentials.
 */
public final class S3FileSystemFactory implements FileSystemFactory {
    /** The system property that names the plugin's jar, for a process that is not started from eventd's jars. */
    public static final String PLUGIN_JAR_PROPERTY = "eventd.s3PluginJar";

    private static final String SCHEME = "s3";
    private static final String OPTION_PREFIX = "s3.";

    private static volatile Map<String, String> clientOptions = Map.of();
    /** Flink creates new factories whenever a cluster starts. They share the plugin's classes. */
    private static @Nullable PluginLoader pluginLoader;

    private Configuration configuration = new Configuration();

    /** Selects this process's S3 options from {@code flinkOptions}. It must precede the first access to a bucket. */
    public static void setClientOptions(Map<String, String> flinkOptions) {
        Map<String, String> options = new HashMap<>(flinkOptions);
        options.keySet().removeIf(key -> !key.startsWith(OPTION_PREFIX));
        clientOptions = options;
    }

    public static Map<String, String> removeClientOptions(Map<String, String> flinkOptions) {
        Map<String, String> options = new HashMap<>(flinkOptions);
        options.keySet().removeIf(key -> key.startsWith(OPTION_PREFIX));
        return options;
    }

    @Override
    public String getScheme() {
        return SCHEME;
    }

    @Override
    public void configure(Configuration flinkConfiguration) {
        configuration = flinkConfiguration;
    }

    @Override
    public FileSystem create(URI uri) throws IOException {
        Configuration merged = new Configuration(configuration);
        clientOptions.forEach(merged::setString);
        FileSystemFactory factory = loadPluginFactory();
        factory.configure(merged);
        return factory.create(uri);
    }

    private static synchronized FileSystemFactory loadPluginFactory() throws IOException {
        if (pluginLoader == null) {
            URL[] jars = {findPluginJar().toUri().toURL()};
            pluginLoader = PluginLoader.create(
                    new PluginDescriptor(SCHEME, jars, new String[0]),
                    FileSystem.class.getClassLoader(),
                    CoreOptions.getPluginParentFirstLoaderPatterns(new Configuration()));
        }
        for (Iterator<FileSystemFactory> factories = pluginLoader.load(FileSystemFactory.class); ; ) {
            FileSystemFactory factory = factories.next();
            if (factory.getScheme().equals(SCHEME)) {
                return PluginFileSystemFactory.of(factory);
            }
        }
    }

    private static Path findPluginJar() {
        Path bundled =
                CodeLocations.findLocation(S3FileSystemFactory.class).resolveSibling("s3/flink-s3-fs-native.jar");
        Path jar = Path.of(System.getProperty(PLUGIN_JAR_PROPERTY, bundled.toString()));
        if (!Files.isRegularFile(jar)) {
            throw new FatalException(
                    "The S3 plugin " + jar + " is missing. Restore the directory lib/s3 of eventd's archive.");
        }
        return jar;
    }
}
