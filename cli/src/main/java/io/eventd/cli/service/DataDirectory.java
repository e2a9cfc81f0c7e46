package io.eventd.cli.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.Pipeline;
import io.eventd.embedded.ExecutableLocator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.slf4j.LoggerFactory;

/** The directory in which a pipeline's services store their files. */
public record DataDirectory(Path path) {
    public static DataDirectory ofDefault(Pipeline pipeline) {
        return new DataDirectory(Path.of("eventd-data", pipeline.name()));
    }

    /** Returns the directory that is registered for this pipeline file, or else the default. */
    public static DataDirectory find(Path file, Pipeline pipeline) {
        try {
            return new DataDirectory(resolveLink(file, pipeline).toRealPath());
        } catch (IOException _) {
            return ofDefault(pipeline);
        }
    }

    public Path kafka() {
        return path.resolve("kafka");
    }

    public Path redis() {
        return path.resolve("redis");
    }

    public Path aggregator() {
        return path.resolve("aggregator");
    }

    /** Lets this user's other commands find this directory from the pipeline file, until the result is closed. */
    public AutoCloseable register(Path file, Pipeline pipeline) {
        try {
            Path link = resolveLink(file, pipeline);
            Files.createDirectories(link.getParent());
            Files.deleteIfExists(link);
            Files.createSymbolicLink(link, path.toAbsolutePath());
            return () -> Files.deleteIfExists(link);
        } catch (IOException e) {
            LoggerFactory.getLogger(DataDirectory.class)
                    .warn("Other commands will need --data {} to find this pipeline ({}).", path, e.toString());
            return () -> {};
        }
    }

    private static Path resolveLink(Path file, Pipeline pipeline) throws IOException {
        UUID id = UUID.nameUUIDFromBytes(file.toRealPath().toString().getBytes(UTF_8));
        return ExecutableLocator.getCacheDirectory().resolve("running").resolve(pipeline.name() + "-" + id);
    }
}
