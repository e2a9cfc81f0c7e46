package io.eventd.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;

/**
 * A source patch that disables one mechanism behind the guarantees, so that the product needs no switch for it.
 * {@link MutantTest} runs each mutation, and {@link MutationPatchTest} checks that each still applies.
 */
@SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
enum Mutation {
    /** The commit markers would fail such a job at its first restore, so their check is disabled too. */
    AT_LEAST_ONCE_SINK(
            new Patch(
                    "aggregator",
                    "io/eventd/aggregator/sink/ResultSink.java",
                    "DeliveryGuarantee.EXACTLY_ONCE",
                    "DeliveryGuarantee.AT_LEAST_ONCE"),
            new Patch(
                    "engine",
                    "io/eventd/engine/outbox/Outbox.java",
                    "queue.restoreState().contains(markerId)",
                    "!queue.restoreState().isEmpty()")),

    NO_OUTBOX_REPLAY(new Patch(
            "engine",
            "io/eventd/engine/outbox/OutboxSender.java",
            "mapToLong(OutboxQueue::head)",
            "mapToLong(OutboxQueue::tail)")),

    STREAM_TIME_NOT_RESTORED(new Patch(
            "engine",
            "io/eventd/engine/watermark/PartitionStreamTime.java",
            "streamTime = state.streamTime();",
            "streamTime = io.eventd.core.journal.CheckpointProgress.MIN_TIME;")),

    NO_OUTLIER_FILTER(new Patch(
            "engine",
            "io/eventd/engine/watermark/OutlierFilter.java",
            "heldTimes.size() > MAX_OUTLIER_RUN_LENGTH",
            "!heldTimes.isEmpty()")),

    NO_RESTART_AFTER_OUTAGE(new Patch(
            "aggregator",
            "io/eventd/aggregator/operator/KeyedStageOperator.java",
            "stage = FatalErrors.suppressRestartIfFatal(() -> createStage(contentStore, restoredCheckpointId));",
            """
            try {
                stage = createStage(contentStore, restoredCheckpointId);
            } catch (io.eventd.core.EventdException failure) {
                throw FatalErrors.suppressRestart(new io.eventd.core.FatalException(failure.getMessage()));
            }""")),

    READ_UNCOMMITTED_PROJECTOR(new Patch(
            "projector",
            "io/eventd/projector/ResultConsumer.java",
            "properties.put(\"group.protocol\"",
            "properties.put(\"isolation.level\", \"read_uncommitted\"); properties.put(\"group.protocol\"")),

    NO_VERSION_CHECK(
            new Patch("redis-projector", "io/eventd/redis/apply.lua", "return not stored_version\n", "return true\n"));

    private final List<Patch> patches;

    Mutation(Patch... patches) {
        this.patches = List.of(patches);
    }

    /** Writes the patched classes and resources to {@code outputDirectory}, which must come first on the classpath. */
    void build(Path outputDirectory) throws IOException {
        for (Patch patch : patches) {
            patch.apply(outputDirectory);
        }
    }

    /** @param file relative to the module's {@code src/main/java} or {@code src/main/resources} */
    private record Patch(String module, String file, String original, String replacement) {
        void apply(Path outputDirectory) throws IOException {
            boolean isJava = file.endsWith(".java");
            String source = Files.readString(Path.of("..", module, "src", "main", isJava ? "java" : "resources", file));
            assertThat(source)
                    .withFailMessage("%s must contain `%s` exactly once. Update the patch in Mutation.", file, original)
                    .containsOnlyOnce(original);
            Path patchedFile = outputDirectory.resolve(file);
            Files.createDirectories(patchedFile.getParent());
            Files.writeString(patchedFile, source.replace(original, replacement));
            if (isJava) {
                compile(patchedFile, outputDirectory);
            }
        }

        private static void compile(Path sourceFile, Path outputDirectory) {
            ByteArrayOutputStream errors = new ByteArrayOutputStream();
            String[] arguments = {
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                "-d",
                outputDirectory.toString(),
                sourceFile.toString()
            };
            int exitStatus = ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments);
            assertThat(exitStatus).as(errors.toString(StandardCharsets.UTF_8)).isZero();
        }
    }
}
