package io.eventd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.cli.inspect.DeadLetterExporter;
import io.eventd.cli.load.InputFiles;
import io.eventd.cli.service.PipelineOverrides;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.DeadLetter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How the commands map files to topics when a pipeline has several sources. */
class SeveralSourcesTest {
    private static final Pipeline PIPELINE = PipelineFile.parse("""
            name: shop
            sources: {a: {topics: [orders, orders.eu]}, b: {topics: refunds}}
            metrics: {m: {from: [a, b], values: {n: count(*)}}}
            """, "shop.yaml", Map.of());

    @TempDir
    Path directory;

    @Test
    void mapsFilesToTheTopicsThatTheyAreNamedAfter() throws IOException {
        List<Path> paths =
                List.of(writeEvents("refunds.jsonl"), writeEvents("orders.eu.jsonl"), writeEvents("orders.1.jsonl"));
        try (InputFiles files = InputFiles.open(paths, PIPELINE)) {
            assertThat(files.listTopics()).containsExactly("refunds", "orders.eu", "orders");
        }
    }

    @Test
    void rejectsOtherFileUnlessTopicIsSelected() throws IOException {
        List<Path> paths = List.of(writeEvents("events.jsonl"));

        assertThatThrownBy(() -> InputFiles.open(paths, PIPELINE))
                .isInstanceOf(FatalException.class)
                .hasMessageContainingAll(
                        "events.jsonl is not named after an input topic", "orders, orders.eu, refunds");
        try (InputFiles files = InputFiles.open(paths, PIPELINE, "refunds")) {
            assertThat(files.listTopics()).containsExactly("refunds");
        }
    }

    @Test
    void keepsTopicsOfSourceWithoutFile() {
        assertThat(PipelineOverrides.forFiles(PIPELINE, List.of("orders.eu")).sources())
                .extracting(SourceConfig::topics)
                .containsExactly(List.of("orders.eu"), List.of("refunds"));
    }

    @Test
    void exportsDeadLettersToOneFileForEachTopic() throws IOException {
        try (DeadLetterExporter exporter = new DeadLetterExporter(PIPELINE, directory.resolve("bad.jsonl"))) {
            int offset = 0;
            for (String topic : List.of("orders", "refunds", "orders")) {
                String json = """
                        {"reason":"malformed","detail":"","metrics":["m"],"topic":"%1$s","partition":0,"offset":%2$d,"timestamp":0,"value":"{%1$s"}""".formatted(topic, offset++);
                exporter.writeDeadLetter(DeadLetter.parse(json.getBytes(UTF_8)));
            }
        }

        assertThat(directory.resolve("orders.bad.jsonl")).hasContent("{orders\n{orders");
        assertThat(directory.resolve("refunds.bad.jsonl")).hasContent("{refunds");
    }

    private Path writeEvents(String fileName) throws IOException {
        return Files.writeString(directory.resolve(fileName), "{\"id\":1}\n");
    }
}
