package io.eventd.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AotCacheTest extends ProcessTest {
    private static final String FILE_OPTION = "-Deventd.aotCache=";

    private Path cacheDirectory;

    @BeforeEach
    void enableCache() {
        cacheDirectory = eventd.workingDirectory().resolve("aot cache");
        eventd.environment.put("EVENTD_AOT_CACHE", cacheDirectory.toString());
    }

    @Test
    void launcherPassesTheCacheOnceItExists() throws IOException {
        assertThat(listJavaArguments()).noneMatch(argument -> argument.startsWith("-XX:AOTCache"));

        Path cache = createInvalidCache();

        assertThat(cache).hasParentRaw(cacheDirectory);
        assertThat(listJavaArguments()).contains("-XX:AOTCache=" + cache);
    }

    @Test
    void launcherSharesItsOwnOptionsWithChildJvms() throws IOException {
        List<String> sharedOptions =
                List.of("-XX:+UseCompactObjectHeaders", "-Xlog:disable", "-XX:+VerifySharedSpaces");

        assertThat(listJavaArguments())
                .containsAll(sharedOptions)
                .contains("-Deventd.sharedOptions=" + String.join(" ", sharedOptions));
    }

    @Test
    void cacheFileDependsOnTheJars() throws IOException {
        Path ownJar = Files.writeString(eventd.libDirectory().resolve("eventd-core.jar"), "a");
        Path original = getCacheFile();
        assertThat(getCacheFile()).isEqualTo(original);

        Files.writeString(ownJar, "b");
        Path afterChangedContent = getCacheFile();
        Files.writeString(eventd.libDirectory().resolve("library.jar"), "c");

        assertThat(List.of(original, afterChangedContent, getCacheFile())).doesNotHaveDuplicates();
    }

    @Test
    void launcherResolvesASymbolicLinkToTheJars() throws IOException {
        Path jarDirectory =
                Files.move(eventd.libDirectory(), eventd.workingDirectory().resolve("jars"));
        Files.createSymbolicLink(eventd.libDirectory(), jarDirectory);

        assertThat(listJavaArguments())
                .contains(jarDirectory.toRealPath().resolve("eventd.jar").toString());
    }

    @ParameterizedTest
    @CsvSource({
        "EVENTD_AOT_CACHE, off",
        "EVENTD_JAVA_OPTS, -Xshare:off",
        "JAVA_TOOL_OPTIONS, -XX:AOTCacheOutput=own.aot",
    })
    void variableDisablesTheCache(String name, String value) throws IOException {
        createInvalidCache();
        eventd.environment.put(name, value);

        assertThat(listJavaArguments()).noneMatch(argument -> argument.contains(cacheDirectory.toString()));
    }

    @Test
    void commandIgnoresAnInvalidCache() throws IOException {
        createInvalidCache();

        Installation.Command command = eventd.start("aggregator", "--help").awaitExitCode(0);

        assertThat(command.readStdout()).startsWith("Usage: eventd aggregator");
        assertThat(command.readStderr()).isEmpty();
    }

    @Test
    void reportsADirectoryThatCannotBeWritten() throws IOException {
        Files.createFile(cacheDirectory);

        assertThat(eventd.start("aot-cache").awaitExitCode(1).readStderr())
                .contains("Cannot write the AOT cache in " + cacheDirectory);
    }

    @Test
    void startsNoVerificationOfTheCacheThatItHasLoaded() throws IOException {
        eventd.installJars();
        Files.createDirectories(cacheDirectory);
        Path cache = getCacheFile();
        eventd.environment.put(
                "EVENTD_JAVA_OPTS",
                "-XX:AOTCacheOutput=" + eventd.tempDirectory().resolve("small.aot"));
        eventd.start("--version").awaitExitCode(0);
        eventd.environment.remove("EVENTD_JAVA_OPTS");
        Files.move(eventd.tempDirectory().resolve("small.aot"), cache);

        assertThat(eventd.runSuccessfully("aot-cache").strip()).isEqualTo(cache.toString());

        // A verification would have left the lock file.
        assertThat(cacheDirectory.toFile().list())
                .containsExactly(cache.getFileName().toString());
    }

    @Test
    @Tag("slow")
    void concurrentCommandsReplaceAnInvalidCacheAndDeleteOldOnes() throws IOException {
        eventd.installJars();
        Path cache = createInvalidCache();
        for (int index = 1; index <= 3; index++) {
            Path oldCache = Files.createFile(cacheDirectory.resolve("eventd-" + index + ".aot"));
            Files.setLastModifiedTime(oldCache, FileTime.fromMillis(index * 1000L));
        }

        for (Installation.Command command : List.of(eventd.start("aot-cache"), eventd.start("aot-cache"))) {
            await().atMost(Installation.TIMEOUT.multipliedBy(4))
                    .until(() -> !command.process().isAlive());
            assertThat(command.awaitExitCode(0).readStdout().strip()).isEqualTo(cache.toString());
        }

        assertThat(cacheDirectory.toFile().list())
                .containsExactlyInAnyOrder(
                        cache.getFileName().toString(), "eventd-2.aot", "eventd-3.aot", "build.lock");
        assertThat(eventd.tempDirectory()).isEmptyDirectory();
        assertThat(isCacheUsed("aggregator")).isTrue();
        assertThat(isCacheUsed("demo")).isTrue();

        corruptFile(cache);
        assertThat(isCacheUsed("aggregator")).isFalse();
    }

    private boolean isCacheUsed(String command) throws IOException {
        eventd.environment.put("EVENTD_JAVA_OPTS", "-Xlog:class+load");
        return eventd.runSuccessfully(command, "--help")
                .contains(Eventd.class.getName() + " source: shared objects file");
    }

    private static void corruptFile(Path path) throws IOException {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.seek(file.length() / 4);
            file.writeBytes("corrupt");
        }
    }

    private Path createInvalidCache() throws IOException {
        Files.createDirectories(cacheDirectory);
        return Files.writeString(getCacheFile(), "not an AOT cache");
    }

    private Path getCacheFile() throws IOException {
        return listJavaArguments().stream()
                .filter(argument -> argument.startsWith(FILE_OPTION))
                .map(argument -> Path.of(argument.substring(FILE_OPTION.length())))
                .findFirst()
                .orElseThrow();
    }

    /** Runs the launcher with a {@code java} that only prints its arguments, and has the real one's release file. */
    private List<String> listJavaArguments() throws IOException {
        Path javaHome = eventd.workingDirectory().resolve("java");
        if (!Files.exists(javaHome)) {
            Path java = Files.createDirectories(javaHome.resolve("bin")).resolve("java");
            Files.writeString(java, "#!/bin/sh\nprintf '%s\\n' \"$@\"\n");
            Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
            Files.copy(Path.of(System.getProperty("java.home"), "release"), javaHome.resolve("release"));
        }
        eventd.environment.put("JAVA_HOME", javaHome.toString());
        String output = eventd.runSuccessfully("aggregator");
        eventd.environment.remove("JAVA_HOME");
        return output.lines().toList();
    }
}
