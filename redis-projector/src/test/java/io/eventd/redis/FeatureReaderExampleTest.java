package io.eventd.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The readers that docs/services.md shows. */
class FeatureReaderExampleTest {
    private static final Path EXAMPLE = Path.of("..", "examples", "fraud-features");

    @ParameterizedTest
    @CsvSource({"java,FeatureReader.java", "python,feature_reader.py"})
    void manualShowsReaderUnchanged(String language, String file) throws IOException {
        assertThat(Files.readString(Path.of("..", "docs", "services.md")))
                .contains("```" + language + "\n" + Files.readString(EXAMPLE.resolve(file)) + "```\n");
    }

    @Test
    void javaReaderDistinguishesNoActivityFromOutage(@TempDir Path directory) throws Exception {
        Pipeline pipeline = PipelineFile.read(EXAMPLE.resolve("pipeline.yaml"), Map.of());
        RedisKeys keys = new RedisKeys(pipeline.name());
        String metric = pipeline.metrics().getFirst().name();
        try (URLClassLoader classLoader = compileReader(directory);
                RedisServer server = RedisServer.start(directory.resolve("redis"), ServiceProfile.TEMPORARY);
                RedisClient client = RedisClient.create(server.getUri())) {
            client.setOptions(ClientOptions.builder().autoReconnect(false).build());
            RedisCommands<String, String> redis = client.connect().sync();
            Object reader = classLoader
                    .loadClass("FeatureReader")
                    .getConstructor(RedisCommands.class)
                    .newInstance(redis);

            redis.set(keys.resultKey(metric, ResultNamespace.CURRENT, "a%3A1%25"), "{\"n\":1}");
            assertThat(readFeatures(reader, "a:1%")).contains("Unavailable", "being rebuilt");

            redis.hset(keys.metricWatermarksKey(), metric, Long.toString(System.currentTimeMillis()));
            assertThat(readFeatures(reader, "a:1%")).isEqualTo("Features[json={\"n\":1}]");
            assertThat(readFeatures(reader, "b")).isEqualTo("NoActivity[]");

            redis.hset(keys.metricWatermarksKey(), metric, Long.toString(System.currentTimeMillis() - 60_000));
            assertThat(readFeatures(reader, "a:1%")).contains("Unavailable", "down or catching up");
            assertThat(readFeatures(reader, "b")).contains("Unavailable", "down or catching up");

            redis.hset(keys.metricWatermarksKey(), metric, Long.toString(System.currentTimeMillis() + 3_600_000));
            assertThat(readFeatures(reader, "b")).contains("Unavailable", "a clock is wrong");

            server.kill();
            assertThat(readFeatures(reader, "b")).contains("Unavailable", "cannot read from Redis");
        }
    }

    private static URLClassLoader compileReader(Path outputDirectory) throws IOException {
        String source = EXAMPLE.resolve("FeatureReader.java").toString();
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-d", outputDirectory.toString(), source))
                .isZero();
        return new URLClassLoader(
                new URL[] {outputDirectory.toUri().toURL()}, FeatureReaderExampleTest.class.getClassLoader());
    }

    private static String readFeatures(Object reader, String cardId) throws ReflectiveOperationException {
        return reader.getClass()
                .getMethod("readFeatures", String.class)
                .invoke(reader, cardId)
                .toString();
    }
}
