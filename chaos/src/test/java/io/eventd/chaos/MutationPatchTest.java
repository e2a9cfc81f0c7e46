package io.eventd.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Detects a stale patch in every build, since {@link MutantTest} runs only with the slow tests. */
class MutationPatchTest {
    @ParameterizedTest
    @EnumSource
    void patchMatchesExactlyOnceAndCompiles(Mutation mutation, @TempDir Path outputDirectory) throws IOException {
        mutation.build(outputDirectory);

        assertThat(outputDirectory).isDirectoryRecursivelyContaining("glob:**.{class,lua}");
    }
}
