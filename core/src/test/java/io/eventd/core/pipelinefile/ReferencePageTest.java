package io.eventd.core.pipelinefile;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.aggregate.AggregateFunctions;
import io.eventd.core.expression.ScalarFunctions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Checks that docs/pipeline.md and docs/expressions.md match the code. */
class ReferencePageTest {
    private static String pages;

    @BeforeAll
    static void readPages() throws IOException {
        pages = Files.readString(Path.of("../docs/pipeline.md")) + Files.readString(Path.of("../docs/expressions.md"));
    }

    @Test
    void listsExactlyTheSettings() {
        assertThat(findDocumentedNames("Top level"))
                .hasSameElementsAs(Stream.of(
                                PipelineFile.SETTINGS.stream().filter(name -> !name.matches("kafka|redis")),
                                addPrefix("kafka.", ConnectionConfigParser.KAFKA_SETTINGS),
                                addPrefix("redis.", ConnectionConfigParser.REDIS_SETTINGS))
                        .flatMap(names -> names)
                        .toList());
        assertThat(findDocumentedNames("Source"))
                .hasSameElementsAs(Stream.of(
                                SourceConfigParser.SETTINGS.stream()
                                        .filter(name -> !name.matches("time|dedupe|registry")),
                                addPrefix("registry.", SchemaConfigParser.REGISTRY_SETTINGS)
                                        .filter(name -> !name.equals("registry.tls")),
                                addPrefix("registry.tls.", HttpConfigParser.TLS_SETTINGS),
                                addPrefix("time.", SourceConfigParser.TIME_SETTINGS),
                                addPrefix("dedupe.", SourceConfigParser.DEDUPE_SETTINGS))
                        .flatMap(names -> names)
                        .toList());
        assertThat(findDocumentedNames("Metrics"))
                .hasSameElementsAs(Stream.concat(
                                MetricConfigParser.SETTINGS.stream().filter(name -> !name.equals("top")),
                                addPrefix("top.", MetricConfigParser.TOP_SETTINGS))
                        .toList());
        assertThat(findDocumentedNames("Streams"))
                .hasSameElementsAs(Stream.of(
                                StreamConfigParser.SETTINGS.stream()
                                        .filter(name -> !name.matches("lookup|join|sequence")),
                                addPrefix("lookup.*.", KeyedStepParser.LOOKUP_SETTINGS),
                                addPrefix("join.*.", KeyedStepParser.JOIN_SETTINGS),
                                addPrefix("sequence.", KeyedStepParser.SEQUENCE_SETTINGS))
                        .flatMap(names -> names)
                        .toList());
        assertThat(findDocumentedNames("Targets")).hasSameElementsAs(TargetConfigParser.SETTINGS);
        assertThat(findDocumentedNames("Windows")).hasSameElementsAs(WindowConfigParser.SETTINGS);
    }

    @Test
    void listsExactlyTheFunctions() {
        assertThat(findDocumentedNames("Functions")).hasSameElementsAs(ScalarFunctions.names());
        assertThat(findDocumentedNames("Aggregates")).hasSameElementsAs(AggregateFunctions.names());
    }

    @Test
    void containsOnlyValidExamples() {
        assertThat(findMatches("(?s)```yaml\n(.*?)```", pages))
                .isNotEmpty()
                .allSatisfy(yaml -> assertThat(PipelineFile.parse(yaml, "pipeline.md", Map.of())
                                .metrics())
                        .isNotEmpty());
    }

    private static Stream<String> addPrefix(String prefix, List<String> names) {
        return names.stream().map(prefix::concat);
    }

    /** Returns the names in the first column of the tables under a heading. */
    private static List<String> findDocumentedNames(String heading) {
        String section = findMatches("(?s)\n## " + heading + "\n(.*?)(?:\n##? |\\z)", pages)
                .get(0);
        return findMatches("`([\\w.*-]+)[^`]*`", String.join(" ", findMatches("(?m)^\\|([^|]*)", section)));
    }

    private static List<String> findMatches(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
