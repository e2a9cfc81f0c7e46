package io.eventd.testing;

import io.eventd.core.config.KafkaSettings;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.RedisSettings;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One broker and one Redis for all tests that inject no faults. They exit with the JVM. */
public final class SharedServices {
    private static final Path DIRECTORY = createDirectory();

    // Started on first use, because a failure in a static initializer is reported without its cause.
    private static @Nullable RedisServer redis;
    private static @Nullable KafkaBroker kafka;

    private SharedServices() {}

    public static synchronized Pipeline withSharedAddresses(Pipeline pipeline) {
        if (redis == null) {
            redis = RedisServer.start(DIRECTORY.resolve("redis"), ServiceProfile.TEMPORARY);
        }
        if (kafka == null) {
            kafka = KafkaBroker.start(DIRECTORY.resolve("kafka"), ServiceProfile.TEMPORARY);
        }
        return pipeline.withKafka(new KafkaSettings(kafka.getBootstrapServers(), Map.of()))
                .withRedis(new RedisSettings(redis.getUri(), false));
    }

    public static Path getDataDirectory(Pipeline pipeline) {
        return DIRECTORY.resolve("data-" + pipeline.name());
    }

    private static Path createDirectory() {
        try {
            return Files.createTempDirectory(Files.createDirectories(Path.of("target")), "services")
                    .toAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
