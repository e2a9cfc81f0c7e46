package io.eventd.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.cli.Installation.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TestCommandTest extends ProcessTest {
    @Test
    void examplesProduceTheirExpectedResults() throws IOException {
        Path defaultExample = Files.createDirectory(eventd.workingDirectory().resolve("default"));
        Files.copy(Path.of(DEFAULT_PIPELINE), defaultExample.resolve("pipeline.yaml"));
        Files.copy(Installation.EXAMPLES.resolve("orders.jsonl"), defaultExample.resolve("orders.jsonl"));
        Files.copy(Installation.EXAMPLES.resolve("orders.expected.jsonl"), defaultExample.resolve("expected.jsonl"));
        long exampleCount;
        try (Stream<Path> entries = Files.list(Installation.EXAMPLES)) {
            exampleCount = entries.filter(Files::isDirectory).count() + 1;
        }

        assertThat(eventd.runSuccessfully("test", "default", Installation.EXAMPLES.toString()))
                .endsWith(exampleCount + " passed, 0 failed.\n")
                .doesNotContain("Warning")
                .doesNotContainPattern("[1-9]\\d* rejected");
    }

    @Test
    void updatesExpectedResultsAndReportsEachDifference() throws IOException {
        eventd.writeFile(
                "pipeline.yaml", "{name: p, source: {topics: [in]}, metrics: {m: {by: [k], values: {total: sum(v)}}}}");
        eventd.writeFile("README.md", "This file is not input.");
        eventd.writeFile("events.jsonl", "{\"k\":\"a\",\"v\":1}{\"k\":\"b\",\"v\":2}{\"k\":\"c\",\"v\":3}");
        assertThat(eventd.runSuccessfully("test", "--update", ".")).contains("3 results from 3 events");

        Path expectedFile = eventd.workingDirectory().resolve("expected.jsonl");
        Files.writeString(expectedFile, Files.readString(expectedFile).replace("\"total\":3", "\"total\": 3.0"));
        eventd.writeFile("events.jsonl", "{\"k\":\"a\",\"v\":1.5}{\"k\":\"c\",\"v\":3}{\"k\":\"d\",\"v\":4}");
        assertThat(eventd.start("test", ".")
                        .awaitExitCode(1)
                        .readStdout()
                        .lines()
                        .filter(line -> line.startsWith("  m ")))
                .containsExactly(
                        "  m a: total is 1.5, expected 1",
                        "  m d: unexpected result {\"total\":4}",
                        "  m b: missing result {\"total\":2}");

        Files.createDirectory(eventd.workingDirectory().resolve("invalid"));
        eventd.writeFile("invalid/pipeline.yaml", "name: p");
        Files.delete(expectedFile);
        Command test = eventd.start("test", ".").awaitExitCode(2);
        assertThat(test.readStdout()).endsWith("0 passed, 2 failed.\n");
        assertThat(test.readStderr()).contains("expected.jsonl does not exist", "invalid/pipeline.yaml:1");
        assertThat(eventd.tempDirectory()).isEmptyDirectory();
    }
}
