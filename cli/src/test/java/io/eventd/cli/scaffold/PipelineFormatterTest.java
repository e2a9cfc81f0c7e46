package io.eventd.cli.scaffold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.cli.batch.FileRun;
import io.eventd.cli.batch.RunSummary;
import io.eventd.cli.scaffold.SourceSample.Origin;
import io.eventd.cli.service.ResourceScope;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.MetricRecord;
import io.eventd.engine.InputMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Every file that {@code init} prints must be valid, and must run on its sample without a rejection. */
class PipelineFormatterTest {
    private static final InputSettings NO_SETTINGS = new InputSettings("", Map.of(), null, null, null, Map.of());
    private static final List<String> NAME_PARTS = List.of(
            "a",
            "B",
            "7",
            " ",
            ".",
            ",",
            ": ",
            " #",
            "'",
            "\"",
            "`",
            "\\",
            "\n",
            "\t",
            "${HOME}",
            "$${",
            "[0]",
            "{",
            "*",
            "-",
            "--",
            "/*",
            "(",
            ")",
            "%s",
            "not",
            "null",
            "case",
            "distinct",
            "interval",
            "end",
            "events",
            "\u00e9",
            "\u5e7f",
            "\u2028",
            "\u0085",
            "\u001b",
            "\ud83d\ude00");

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void fieldNamesStayText(boolean csv) throws IOException {
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            List<String> names = Stream.generate(() -> createName(random))
                    .map(name -> csv ? name.replace('\n', ' ').strip() : name)
                    .filter(name -> !name.isEmpty() && !(csv && name.matches("-?\\d.*")))
                    .distinct()
                    .limit(3)
                    .toList();
            List<List<String>> rows = IntStream.range(0, 12)
                    .mapToObj(
                            index -> List.of("2024-01-01T10:00:%02dZ".formatted(index), "g" + index % 2, index + ".5"))
                    .toList();
            Path file = writeLines(
                    csv
                            ? Stream.concat(Stream.of(names), rows.stream()).map(PipelineFormatterTest::formatCsvRow)
                            : rows.stream().map(row -> formatJsonRow(names, row)));

            String yaml = formatPipeline(file);

            assertThat(runPipeline(yaml, file).stream()
                            .map(result -> result.windowStart() + " " + result.dimensionValue() + " "
                                    + result.payload().replaceAll("\"\\w+\":", "")))
                    .as("seed %d: %s", seed, yaml)
                    .containsExactly(
                            "1704103200000 global {12,6}", "1704103200000 g0 {6,5.5}", "1704103200000 g1 {6,6.5}");
        }
    }

    private static String createName(Random random) {
        return random.ints(random.nextInt(1, 4), 0, NAME_PARTS.size())
                .mapToObj(NAME_PARTS::get)
                .collect(Collectors.joining());
    }

    private static String formatCsvRow(List<String> cells) {
        return cells.stream()
                .map(cell -> '"' + cell.replace("\"", "\"\"") + '"')
                .collect(Collectors.joining(","));
    }

    private static String formatJsonRow(List<String> names, List<String> cells) {
        ObjectNode row = JsonMapper.shared().createObjectNode();
        IntStream.range(0, names.size()).forEach(index -> row.put(names.get(index), cells.get(index)));
        return row.toString();
    }

    @Test
    void suggestsMetricsWithoutIdentifiersTimesOrSecrets() throws IOException {
        Path file = writeLines(IntStream.range(0, 200).mapToObj(index -> """
                {"orderId":%d,"userId":%d,"birthDate":"1990-01-0%d","ts":%d,"ingested_at":%d,"status":%d,"zip":%d,\
                "geo":{"country":"c%d"},"apiKey":"hunter%d","amount":%d,"latencyMs":%d}""".formatted(
                        index,
                        index % 7,
                        index % 2 + 1,
                        1_704_103_200 + index - (index % 10 == 9 ? 21 : 0),
                        1_704_103_300_000L + 1000L * index,
                        200 + index % 3,
                        10_000 + 7 * index,
                        index % 4,
                        index % 2,
                        index % 9,
                        index % 31)));

        String yaml = formatPipeline(file);

        assertThat(yaml)
                .contains("field: ts\n", "unit: s\n", "all at most 20 s", "out-of-order: 30s")
                .doesNotContain("hunter");
        assertThat(yaml.lines()
                        .map(String::strip)
                        .filter(line -> line.matches("by: .*|\\w+: \\w+\\(.*"))
                        .distinct())
                .containsExactly(
                        "events: count(*)",
                        "sum_amount: sum(amount)",
                        "p95_latencyMs: percentile(latencyMs, 0.95)",
                        "distinct_userId: count(distinct userId)",
                        "by: [status]",
                        "by: [geo.country]");
        assertThat(runPipeline(yaml, file)).isNotEmpty();
    }

    @Test
    void detectsColumnsTimeFormatAndNullsOfCsvWithoutHeader() throws IOException {
        Path file = writeLines(Stream.of("12/03/2024 10:00;a;1,5", "13/03/2024 10:00;b;NA", "14/03/2024 10:00;a;2,5"));

        String yaml = formatPipeline(file);

        assertThat(yaml).contains("separator: ';'", "[column1, column2, column3]", "'d/M/yyyy H:mm'");
        assertThat(runPipeline(yaml, file)).isNotEmpty();
    }

    @Test
    void printsRunnablePipelineForEachExample() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("../examples"))) {
            for (Path file : files.filter(path -> path.toString().matches("(?!.*expected).*\\.(jsonl|csv|avro)"))
                    .toList()) {
                assertThat(runPipeline(formatPipeline(file), file))
                        .as("%s", file)
                        .isNotEmpty();
            }
        }
    }

    @Test
    void takesTableKeyFromRecordKeys() {
        String row = "{\"region\":\"eu\",\"code\":7}";
        assertThat(formatTable(Origin.TOPIC, row, "{\"op\":\"c\",\"before\":null,\"after\":" + row + "}"))
                .contains("changelog: debezium", "key: [region, code]\n");
        assertThat(formatTable(Origin.COMPACTED_TOPIC, "7", row)).contains("key: [code]\n");
        assertThat(formatTable(Origin.COMPACTED_TOPIC, "other", row)).contains("record_key: _key");
    }

    private static String formatTable(Origin origin, String key, String value) {
        var record = new ConsumerRecord<>("rows", 0, 0, key.getBytes(UTF_8), value.getBytes(UTF_8));
        String yaml =
                formatPipeline(SourceSampler.detectAndDecode("rows", origin, List.of(record), List.of()), NO_SETTINGS);
        assertThat(PipelineFile.parse(yaml, "test", Map.of())
                        .sources()
                        .getFirst()
                        .table())
                .isNotNull();
        return yaml;
    }

    @Test
    void readsAvroWithSchemaFileAndReferencesSecretsThroughVariables() throws IOException {
        Path schema = Files.writeString(
                directory.resolve("e.avsc"),
                "{\"type\":\"record\",\"name\":\"E\",\"fields\":[{\"name\":\"amount\",\"type\":\"int\"}]}");
        InputSettings settings = new InputSettings(
                "localhost:9092",
                Map.of("security.protocol", "SASL_SSL", "sasl.jaas.config", "password=hunter2"),
                null,
                schema,
                null,
                Map.of());
        List<ConsumerRecord<byte[], byte[]>> records = List.of(new ConsumerRecord<>("in", 0, 0, null, new byte[] {4}));

        String yaml = formatPipeline(
                SourceSampler.detectAndDecode("in", Origin.TOPIC, records, settings.listBinaryFormats()), settings);

        assertThat(yaml).contains("format: avro", "sum(amount)", "SASL_SSL").doesNotContain("hunter2");
        assertThat(PipelineFile.parse(yaml, "test", settings.getKafkaVariables())
                        .kafka()
                        .properties())
                .isEqualTo(settings.kafkaProperties());
        assertThatThrownBy(() -> SourceSampler.detectAndDecode("in", Origin.TOPIC, records, List.of()))
                .hasMessageContaining("--registry");
    }

    private Path writeLines(Stream<String> lines) throws IOException {
        return Files.write(directory.resolve("events"), lines.toList());
    }

    private static String formatPipeline(Path file) {
        return formatPipeline(SourceSampler.sampleFile(file, NO_SETTINGS), NO_SETTINGS);
    }

    private static String formatPipeline(SourceSample sample, InputSettings settings) {
        return String.join("\n", PipelineFormatter.formatPipeline(List.of(sample), settings));
    }

    /** Also asserts what {@code check} requires: that every field occurs, and no event is rejected. */
    private static List<MetricRecord> runPipeline(String yaml, Path file) throws IOException {
        List<MetricRecord> results = new ArrayList<>();
        try (ResourceScope scope = new ResourceScope()) {
            FileRun run = FileRun.execute(
                    scope, PipelineFile.parse(yaml, "test", Map.of()), List.of(file), InputMode.FILES_AS_STREAM);
            run.forEachResult((_, result) -> results.add(result));
            RunSummary summary = run.summarize(_ -> {});
            assertThat(summary.rejections().formatLines()).as(yaml).isEmpty();
            assertThat(summary.missingFields()).as(yaml).isEmpty();
        }
        return results;
    }
}
