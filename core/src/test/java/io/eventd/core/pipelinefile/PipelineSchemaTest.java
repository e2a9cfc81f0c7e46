package io.eventd.core.pipelinefile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.schema.CoreSchema;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class PipelineSchemaTest {
    private static final Schema SCHEMA =
            SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(PipelineSchema.formatSchema());
    private static final Pattern YAML_BLOCK = Pattern.compile("(?s)```yaml\n(.*?)```");
    private static final String VALID = """
            name: shop
            source: {topics: [orders], format: json, time: {field: t, lateness: 1m}}
            metrics: {sales: {by: [k], window: {size: 1m}, emit: live, values: {n: count(*)}}}
            """;

    @Test
    void matchesTheShippedFile() throws IOException {
        assertThat(Files.readString(Path.of("../docs/pipeline.schema.json")))
                .as("Run: bin/eventd schema > docs/pipeline.schema.json")
                .isEqualTo(PipelineSchema.formatSchema());
    }

    @Test
    void acceptsEveryExample() throws IOException {
        assertThat(listFiles("../examples", ".yaml"))
                .hasSizeGreaterThan(10)
                .allSatisfy(file -> assertThat(validateSettings(parseYaml(Files.readString(file))))
                        .as(file.toString())
                        .isEmpty());
    }

    @Test
    void acceptsEveryBlockInTheManual() throws IOException {
        List<String> blocks = new ArrayList<>();
        for (Path page : Stream.concat(listFiles("../docs", ".md").stream(), Stream.of(Path.of("../README.md")))
                .toList()) {
            YAML_BLOCK.matcher(Files.readString(page)).results().forEach(match -> blocks.add(match.group(1)));
        }
        assertThat(blocks)
                .hasSizeGreaterThan(15)
                .allSatisfy(block -> assertThat(validateSettings(completeFragment(block)))
                        .as(block)
                        .isEmpty());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            name: shop       | nome: shop
            name: shop       | name: my shop
            topics: [orders] | topic: orders
            format: json     | format: xml
            lateness: 1m     | lateness: 60
            {size: 1m}       | {length: 1m}
            {size: 1m}       | hourly
            emit: live       | emit: always
            {n: count(*)}    | [count(*)]
            by: [k]          | by: {k: 1}
            emit: live       | top: {n: 3}
            """)
    void rejectsTypicalErrorsAsTheParserDoes(String original, String replacement) {
        String yaml = VALID.replace(original, replacement);

        assertThat(validateSettings(parseYaml(yaml))).isNotEmpty();
        assertThatThrownBy(() -> PipelineFile.parse(yaml, "p.yaml", Map.of()))
                .isInstanceOf(PipelineFileException.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [orders]     | orders
            emit: live   | emit: On_Close
            emit: live   | ttl: never
            {size: 1m}   | PT1M
            {size: 1m}   | {size: 1 day, offset: -2h}
            {size: 1m}   | "${SIZE}"
            lateness: 1m | lateness: 0
            """)
    void acceptsOtherFormsAsTheParserDoes(String original, String replacement) {
        String yaml = VALID.replace(original, replacement);

        assertThat(validateSettings(parseYaml(yaml))).isEmpty();
        assertThat(PipelineFile.parse(yaml, "p.yaml", Map.of("SIZE", "1h")).metrics())
                .hasSize(1);
    }

    @Test
    void cannotBeGeneratedWithOtherKeysThanTheParsers() {
        SchemaTypes.Section section =
                SchemaTypes.createSection(List.of("a", "b")).allow("a", SchemaTypes.createScalar(), "");
        assertThatThrownBy(section::build).hasMessageContaining("the parser accepts [a, b]");

        section.allow("b", SchemaTypes.createScalar(), "").allow("c", SchemaTypes.createScalar(), "");
        assertThatThrownBy(section::build).hasMessageContaining("describes [a, b, c]");
    }

    /** A block may show only some top-level settings, some metrics, or settings of a source. */
    private static ObjectNode completeFragment(String block) {
        ObjectNode fragment = parseYaml(block);
        ObjectNode file = parseYaml(VALID);
        if (block.startsWith(" ")) {
            return file.set("metrics", fragment);
        }
        if (SourceConfigParser.SETTINGS.containsAll(fragment.propertyNames())) {
            file.withObjectProperty("source").setAll(fragment);
            return file;
        }
        return file.setAll(fragment);
    }

    private static List<String> validateSettings(ObjectNode settings) {
        return SCHEMA.validate(settings).stream().map(Object::toString).toList();
    }

    private static ObjectNode parseYaml(String yaml) {
        LoadSettings settings =
                LoadSettings.builder().setSchema(new CoreSchema()).build();
        return JsonMapper.shared().valueToTree(new Load(settings).loadFromString(yaml));
    }

    private static List<Path> listFiles(String directory, String suffix) throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(directory))) {
            return files.filter(file -> file.toString().endsWith(suffix)).toList();
        }
    }
}
