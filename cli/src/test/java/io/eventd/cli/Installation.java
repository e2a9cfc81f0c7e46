package io.eventd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The classes under test, laid out as the archive is, and started as a user would: by the launcher script, through a
 * link, from another directory and in the C locale.
 */
final class Installation implements AutoCloseable {
    static final Path EXAMPLES = Path.of("../examples").toAbsolutePath().normalize();
    static final Duration TIMEOUT = Duration.ofMinutes(3);

    /** The JVM's warnings about restricted methods, sun.misc.Unsafe and obsolete options. */
    static final Pattern JVM_WARNING = Pattern.compile("(?m)^WARNING: |VM warning: ");

    /** Variables for the commands that are started from now on. */
    final Map<String, String> environment = new HashMap<>();

    private final Path root;
    private final Path link;
    private final List<Process> processes = new ArrayList<>();

    /** A command that was started. Its output goes to files. */
    record Command(Process process, Path outFile, Path errFile) {
        String readStdout() throws IOException {
            return new String(Files.readAllBytes(outFile), UTF_8);
        }

        String readStderr() throws IOException {
            return new String(Files.readAllBytes(errFile), UTF_8);
        }

        Command awaitExitCode(int expectedExitCode) throws IOException {
            await().atMost(TIMEOUT).until(() -> !process.isAlive());
            assertThat(process.exitValue()).as(readStderr()).isEqualTo(expectedExitCode);
            assertThat(readStderr()).doesNotContain("\tat ").doesNotContainPattern(JVM_WARNING);
            return this;
        }

        Command awaitStderr(String... expectedParts) {
            await().atMost(TIMEOUT)
                    .failFast(
                            () -> assertThat(process.isAlive()).as(readStderr()).isTrue())
                    .untilAsserted(() -> assertThat(readStderr()).contains(expectedParts));
            return this;
        }
    }

    Installation(Path root) throws IOException {
        this.root = root;
        Path script = Files.createDirectories(root.resolve("un packed/bin")).resolve("eventd");
        Files.copy(Path.of("../bin/eventd"), script, COPY_ATTRIBUTES);
        link = Files.createSymbolicLink(root.resolve("link"), root.relativize(script));
        Files.createDirectories(libDirectory());
        writeMainJar(listClassPath().map(entry -> entry.toUri().toString()));
        Files.createDirectories(tempDirectory());
        Files.createDirectories(workingDirectory());
    }

    private static Stream<Path> listClassPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of);
    }

    private void writeMainJar(Stream<String> classPathUrls) throws IOException {
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
        attributes.put(Attributes.Name.MAIN_CLASS, Eventd.class.getName());
        attributes.put(Attributes.Name.CLASS_PATH, classPathUrls.collect(Collectors.joining(" ")));
        new JarOutputStream(Files.newOutputStream(libDirectory().resolve("eventd.jar")), manifest).close();
    }

    /** Replaces the class path with jars in {@code lib}, because an AOT cache supports neither directories nor absolute URLs. */
    void installJars() throws IOException {
        List<String> names = new ArrayList<>();
        for (Path entry : listClassPath().filter(Files::exists).toList()) {
            String name = names.size() + ".jar";
            Path jar = libDirectory().resolve(name);
            if (Files.isDirectory(entry)) {
                ToolProvider jarTool = ToolProvider.findFirst("jar").orElseThrow();
                assertThat(jarTool.run(System.out, System.err, "-c0Mf", jar.toString(), "-C", entry.toString(), "."))
                        .isZero();
            } else {
                Files.createSymbolicLink(jar, entry.toAbsolutePath());
            }
            names.add(name);
        }
        writeMainJar(names.stream());
    }

    Path libDirectory() {
        return root.resolve("un packed/lib");
    }

    Path workingDirectory() {
        return root.resolve("work");
    }

    Path tempDirectory() {
        return root.resolve("tmp");
    }

    void writeFile(String name, String text) throws IOException {
        Files.writeString(workingDirectory().resolve(name), text);
    }

    ProcessBuilder createProcessBuilder(String... arguments) {
        ProcessBuilder builder =
                new ProcessBuilder(link.toString()).directory(workingDirectory().toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().keySet().removeIf(name -> name.matches("EVENTD_.*|KAFKA_BOOTSTRAP|REDIS_URI"));
        builder.environment().put("LC_ALL", "C");
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("TMPDIR", tempDirectory().toString());
        builder.environment().put("EVENTD_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Xmx1g");
        builder.environment().put("EVENTD_AOT_CACHE", "off");
        builder.environment().putAll(environment);
        return builder;
    }

    Command start(String... arguments) throws IOException {
        Path out = Files.createTempFile(root, "out", null);
        Path err = Files.createTempFile(root, "err", null);
        Process process = createProcessBuilder(arguments)
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
        processes.add(process);
        return new Command(process, out, err);
    }

    /** Runs a command that must exit with code 0, and returns its standard output. */
    String runSuccessfully(String... arguments) throws IOException {
        return start(arguments).awaitExitCode(0).readStdout();
    }

    @Override
    public void close() {
        for (Process process : processes) {
            List<ProcessHandle> children = process.children().toList();
            process.destroy();
            process.onExit().join();
            children.forEach(ProcessHandle::destroyForcibly);
        }
    }
}
