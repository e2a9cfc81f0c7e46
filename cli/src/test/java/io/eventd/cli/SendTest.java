package io.eventd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.cli.load.FileSender;
import io.eventd.cli.load.InputFiles;
import io.eventd.cli.load.TopicWriter;
import io.eventd.cli.service.EmbeddedServices;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.ServiceProfile;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.KafkaFutures;
import io.eventd.kafka.TopicReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The code behind {@code send}, in this JVM and on one broker. */
class SendTest {
    private static KafkaBroker kafka;

    @TempDir
    Path tempDirectory;

    @BeforeAll
    static void startKafka(@TempDir Path directory) {
        kafka = KafkaBroker.start(directory.resolve("kafka"), ServiceProfile.TEMPORARY);
    }

    @AfterAll
    static void stopKafka() {
        kafka.close();
    }

    @Test
    void sendMergesFilesByTimeAndReportsOversizedEvents() throws IOException {
        String yaml =
                "{name: merge, source: {topics: [merged], time: {field: t}}, metrics: {m: {values: {n: count(*)}}}}";
        Pipeline pipeline = EmbeddedServices.withEmbeddedBroker(
                PipelineFile.parse(yaml, "test", Map.of()), kafka.getBootstrapServers());
        try (Admin admin = KafkaClientFactory.of(pipeline).createAdmin()) {
            var topic = new NewTopic("merged", 1, (short) 1).configs(Map.of("max.message.bytes", "1000000"));
            KafkaFutures.await(admin.createTopics(List.of(topic)).all());
        }
        String incompressibleText = new Random(1)
                .ints(2_000_000, 'a', 'z')
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
        Path firstFile = Files.write(
                tempDirectory.resolve("a"),
                List.of(
                        createEvent("2001"),
                        createEvent("2199"),
                        createEvent("2003"),
                        createEvent(incompressibleText),
                        createEvent("2005")));
        Path secondFile = Files.write(
                tempDirectory.resolve("b"),
                List.of(createEvent("2002"), createEvent("x".repeat(9 << 20)), createEvent("2004")));

        try (InputFiles files = InputFiles.open(List.of(firstFile, secondFile), pipeline);
                TopicWriter writer = new TopicWriter(pipeline)) {
            assertThat(new FileSender(files, writer).sendAll().locations())
                    .containsExactlyInAnyOrder(firstFile + ":4", secondFile + ":2");
        }

        List<String> sent = new ArrayList<>();
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            reader.read(
                    reader.listPartitions("merged"),
                    TopicReader.EndOffsetMode.HIGH_WATERMARK,
                    record -> sent.add(new String(record.value(), UTF_8)));
        }
        assertThat(sent)
                .containsExactly(
                        createEvent("2001"),
                        createEvent("2199"),
                        createEvent("2002"),
                        createEvent("2003"),
                        createEvent("2004"),
                        createEvent("2005"));
    }

    @Test
    void sendKeysTableRecordsAndKeepsEachKeyInOrder() throws IOException {
        String yaml = "{name: keyed, source: {topics: [rows], key: [id]}, metrics: {m: {values: {n: sum(v)}}}}";
        Pipeline pipeline = EmbeddedServices.withEmbeddedBroker(
                PipelineFile.parse(yaml, "test", Map.of()), kafka.getBootstrapServers());
        try (Admin admin = KafkaClientFactory.of(pipeline).createAdmin()) {
            var topic = new NewTopic("rows", 3, (short) 1).configs(Map.of("cleanup.policy", "compact"));
            KafkaFutures.await(admin.createTopics(List.of(topic)).all());
        }
        List<String> rows = IntStream.range(0, 20)
                .mapToObj(index -> "{\"id\":\"a:%d\",\"v\":%d}".formatted(index % 4, index))
                .toList();
        Path firstFile = Files.write(tempDirectory.resolve("a"), rows.subList(0, 10));
        Path secondFile = Files.write(tempDirectory.resolve("b"), rows.subList(10, 20));
        Path invalidFile = Files.write(tempDirectory.resolve("c"), List.of("{\"v\":1}"));

        try (InputFiles files = InputFiles.open(List.of(firstFile, secondFile, invalidFile), pipeline);
                TopicWriter writer = new TopicWriter(pipeline)) {
            assertThat(new FileSender(files, writer).sendAll().count()).isZero();
        }

        Map<String, List<String>> valuesByKey = new HashMap<>();
        Map<String, Integer> partitionByKey = new HashMap<>();
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            reader.read(reader.listPartitions("rows"), TopicReader.EndOffsetMode.HIGH_WATERMARK, record -> {
                String key = new String(record.key(), UTF_8);
                valuesByKey.computeIfAbsent(key, _ -> new ArrayList<>()).add(new String(record.value(), UTF_8));
                assertThat(partitionByKey.computeIfAbsent(key, _ -> record.partition()))
                        .isEqualTo(record.partition());
            });
        }
        assertThat(valuesByKey)
                .hasSize(5)
                .containsAllEntriesOf(rows.stream().collect(Collectors.groupingBy(row -> row.substring(7, 10))));
    }

    private static String createEvent(String year) {
        return "{\"t\":\"" + year + "-01-01\"}";
    }
}
