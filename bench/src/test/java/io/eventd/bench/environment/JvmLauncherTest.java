package io.eventd.bench.environment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JvmLauncherTest {
    @AfterEach
    void clearProperties() {
        System.clearProperty("bench.script");
        System.clearProperty("bench.build");
    }

    @Test
    void baselineJvmGetsTheFlagsOfTheEventdScript(@TempDir Path directory) throws IOException {
        System.setProperty(
                "bench.script", Path.of("../bin/eventd").toAbsolutePath().toString());
        System.setProperty(
                "bench.build", Files.createDirectory(directory.resolve("build")).toString());

        JvmLauncher launcher = new JvmLauncher(directory.resolve("eventd"), null);

        assertThat(launcher.buildJavaCommand(JvmLauncher.class, false, List.of(), List.of()))
                .contains(
                        "-XX:+UseParallelGC",
                        "--sun-misc-unsafe-memory-access=allow",
                        "--enable-native-access=ALL-UNNAMED");
    }
}
