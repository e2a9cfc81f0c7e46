package io.eventd.aggregator.deploy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.aggregator.launch.FlinkMain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobArtifactTest {
    /** Matches an internal class name in a constant pool. A class name starts with an upper-case letter. */
    private static final Pattern CLASS_REFERENCE = Pattern.compile("io/eventd/[a-z/]+/[A-Z][\\w$]*");

    @Test
    void buildIdChangesWithInstalledLibrariesOnly(@TempDir Path lib) throws IOException {
        Path library = Files.writeString(lib.resolve("kafka-clients-1.jar"), "a");
        String original = computeBuildId(lib);

        Files.writeString(lib.resolve("eventd-dashboard.jar"), "b");
        assertThat(computeBuildId(lib)).isEqualTo(original);

        Files.move(library, lib.resolve("kafka-clients-2.jar"));
        assertThat(computeBuildId(lib)).isNotEqualTo(original);
    }

    @Test
    void buildIdChangesWithBundledLibraries(@TempDir Path directory) throws IOException {
        String original = computeBuildId(directory.resolve("1.jar"), 1);
        assertThat(computeBuildId(directory.resolve("2.jar"), 1)).isEqualTo(original);
        assertThat(computeBuildId(directory.resolve("3.jar"), 2)).isNotEqualTo(original);
    }

    private static String computeBuildId(Path lib) throws IOException {
        return new JobArtifact(new TreeMap<>(), LibraryDigests.digestDirectory(lib), null).computeBuildId();
    }

    private static String computeBuildId(Path flinkJar, int libraryContent) throws IOException {
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(flinkJar))) {
            jar.putNextEntry(new JarEntry("org/example/Library.class"));
            jar.write(libraryContent);
        }
        return JobArtifact.ofCurrentBuild(flinkJar).computeBuildId();
    }

    @Test
    void containsEveryClassThatTheJobReferences() {
        Map<String, byte[]> files = JobArtifact.ofCurrentBuild(null).files();
        Set<String> visited = new HashSet<>();
        Deque<String> pending =
                new ArrayDeque<>(List.of(FlinkMain.class.getName().replace('.', '/')));
        while (!pending.isEmpty()) {
            String className = pending.pop();
            if (visited.add(className)) {
                byte[] classFile = files.get(className + ".class");
                assertThat(classFile).as(className).isNotNull();
                CLASS_REFERENCE
                        .matcher(new String(classFile, ISO_8859_1))
                        .results()
                        .map(MatchResult::group)
                        .forEach(pending::push);
            }
        }
        assertThat(visited).anyMatch(className -> className.startsWith("io/eventd/engine/"));
    }
}
