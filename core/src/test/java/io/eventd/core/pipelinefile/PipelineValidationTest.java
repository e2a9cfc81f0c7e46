package io.eventd.core.pipelinefile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PipelineValidationTest {
    private static final String METRICS = "metrics: {m: {values: {n: count(*)}}}\n";
    private static final String NAME_AND_SOURCE = "name: shop\nsource: {topics: t}\n";

    @Test
    void reportsAllErrorsInLineOrder() {
        assertThat(collectErrors("""
                name: shop
                source:
                  topic: orders
                  time: {zone: Europe/Berlim}
                metrics:
                  a:
                    windw: {size: 60}
                    where: x = 1 adn y = 2
                    values:
                      n: cont(*)
                      s: summ(x)
                      s: sum(x)
                  b: {}
                """))
                .containsExactly(
                        "p.yaml:3: source.topic: unknown setting; did you mean topics?",
                        "p.yaml:4: source.time.zone: unknown zone; did you mean Europe/Berlin?",
                        "p.yaml:7: metrics.a.windw: unknown setting; did you mean window?",
                        "p.yaml:7: metrics.a.window.size: expected a number and a unit (ms, s, m, h, d, w or mo), such as 90s or 1h30m",
                        "p.yaml:8: metrics.a.where: did not expect adn; did you mean and?",
                        "p.yaml:10: metrics.a.values.n: unknown function cont; did you mean count?",
                        "p.yaml:11: metrics.a.values.s: unknown function summ; did you mean sum?",
                        "p.yaml:12: metrics.a.values.s: is a duplicate; the first occurrence is on line 11",
                        "p.yaml:13: metrics.b.values: is missing; for example values: {count: count(*)}");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            values: {p: percentile(x, 0.99), n: count(*)}   => quote this function
            by: [substring(a, 1, 2), b]                     => quote this function
            values: {s: sum(a[0])}                          => quote a value
            values: {s: amount}                             => needs an aggregate
            values: {a: a + 1}                              => nor another value
            values: {s: sum(max(x))}                        => not inside another
            values: {s: "recent(x, y)"}                     => must be a constant
            values: {s: "percentile(x, 99)"}                => from 0 to 1
            values: count(*)                                => expected a mapping
            having: nn > 1                                  => did you mean n?
            where: x + 1                                    => a condition is needed
            where: ! x                                      => write not
            where: "order id" = 1                           => parentheses
            by: user-id                                     => is a subtraction
            by: ["order id"]                                => '"order id"'
            window: {size: 1M}                              => minutes or months
            window: {size: 0s}                              => longer than 0
            window: {slide: 1m}                             => size: is missing
            window: {size: 1d, slide: 1s}                   => more than 10000 windows
            window: {size: 1mo, slide: 1d}                  => both be in months
            window: {size: 1m, gap: 1m}                     => cannot be combined with gap
            window: {size: 1m                               => is not closed
            top: {n: 1, by: n}                              => requires by
            by: k; top: {n: 1001, by: n}                    => from 1 to 1000
            by: k; top: {n: 1, by: N}                       => did you mean n?
            by: k; top: {n: 1, by: n, per: j}               => from the metric's by
            by: k; top: {n: 1, by: n}; window: {gap: 1m}    => not supported for session windows
            by: k; top: {n: 999, by: n}; values: {n: "recent(x, 9)"} => the limit is 32
            emit: lvie                                      => did you mean live?
            emit: on-close                                  => never closes
            ttl: 1h                                         => never expires
            lateness: 1mo                                   => write days
            keep: []                                        => is empty
            """)
    void reportsOneErrorForInvalidMetric(String settings, String message) {
        String values = settings.contains("values") ? "" : "values: {n: count(*)}\n";
        assertThat(collectErrors(
                        NAME_AND_SOURCE + "metrics:\n  m:\n" + (values + settings.replace("; ", "\n")).indent(4)))
                .singleElement()
                .asString()
                .contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            name: "a:metrics"                                          => ASCII letters
            name: ${UNSET}                                             => UNSET is not set
            name: ${NAME:shop}                                         => ${NAME:-default}
            metrics: {"a:latest": {values: {n: count(*)}}}             => a metric's name
            metrics: {}                                                => is empty
            source: {topics: shop-metrics}                             => cannot read it
            source: {topics: "orders-*"}                               => no wildcards
            source: {topics: t, columns: [a]}                          => requires format: csv
            source: {topics: t, format: csv, separator: ab}            => one ASCII character
            source: {topics: t, start: yesterday}                      => earliest, latest or an instant
            source: {topics: t, time: {field: t, format: YYYY-MM-DD}}  => yyyy
            source: {topics: t, time: {unit: s}}                       => requires time.field
            source: {topics: t, dedupe: {fields: id}}                  => within: is missing
            source: {topics: t, dedupe: {fields: lower(id), within: 1m}} => not an expression
            kafka: {bootstrap: localhost}                              => host:port
            kafka: {bootstrap: ${A:-b}}                                => quote a value
            kafka: {properties: {isolation.level: read_uncommitted}}   => is not allowed
            kafka: {properties: {acks: 1}}                             => is not allowed
            kafka: {properties: {transactional.id: x}}                 => is not allowed
            kafka: {properties: {value.deserializer: x}}               => is not allowed
            redis: {uri: "redis-cluster://a:1"}                        => Redis Cluster
            redis: {uri: "redis://a:1,b:2"}                            => set redis.cluster to true
            redis: {uri: "redis://a:1/3", cluster: true}               => no database other than 0
            redis: {uri: "redis-sentinel://a:1#m", cluster: true}      => with redis.cluster, expected redis://
            flink: {execution.checkpointing.unaligned: true}           => must be aligned
            flink: {execution: {checkpointing: {mode: AT_LEAST_ONCE}}} => EXACTLY_ONCE
            flink: {execution.checkpointing.interval: 0 ms}            => above 0
            flink: {state.backend: hashmap}                            => RocksDB
            flink: {state.checkpoints.dir: /x}                         => --data
            flink: {execution.savepoint.path: /x}                      => newest checkpoint
            flink: {parallelism.default: 121}                          => from 1 to 120
            flink: {pipeline.operator-chaining: false}                 => chained
            flink: &loop {a: *loop, b: *loop, c: *loop}                => contains itself
            """)
    void reportsOneErrorForInvalidSection(String section, String message) {
        String otherSections = (NAME_AND_SOURCE + METRICS)
                .replaceAll("(?m)^" + section.substring(0, section.indexOf(':')) + ".*\n", "");
        assertThat(collectErrors(section + "\n" + otherSections))
                .singleElement()
                .asString()
                .startsWith("p.yaml:1: ")
                .contains(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "redis: {uri: 'http://:hunter2@a'}",
                "redis: redis://:hunter2@a",
                "kafka: {properties: {password:hunter2}}",
                "kafka: {properties: {password=hunter2}}",
                "kafka: {properties: {password: *hunter2}}",
                "kafka: {properties: {password: !hunter2}}",
                "kafka: {properties: {password: a,hunter2}}",
                "kafka: {properties: {password: \"hunter2}}",
                "kafka: {properties: {acks: '${SECRET}'}}",
                "metrics: {m: {where: 'a ${SECRET}', values: {n: count(*)}}}"
            })
    void omitsSecretsFromErrorMessages(String section) {
        assertThat(collectErrors(NAME_AND_SOURCE + (section.startsWith("metrics") ? "" : METRICS) + section))
                .noneMatch(line -> line.contains("hunter2"));
    }

    @Test
    void rejectsCyclicValueReferences() {
        assertThat(collectErrors(NAME_AND_SOURCE + "metrics: {m: {values: {a: b, b: a}}}"))
                .hasSize(2)
                .allMatch(line -> line.contains("values reference each other in a cycle, through "));
    }

    @Test
    void reportsMissingSpaceAfterColonOnItsLine() {
        assertThat(collectErrors("name: a\nmetrics:\n  m:\n    values:\n      n:count(*)\n      s: sum(x)\n"))
                .singleElement()
                .asString()
                .startsWith("p.yaml:5:")
                .contains("a space after the colon");
    }

    @Test
    void diagnosesCopyPasteArtifacts() {
        assertThat(collectErrors("name:\u00a0a\nsource:\n  topics: t\n"))
                .singleElement()
                .asString()
                .startsWith("p.yaml:1:")
                .contains("non-breaking");
        assertThat(collectErrors("```yaml\n" + NAME_AND_SOURCE + METRICS + "```"))
                .singleElement()
                .asString()
                .contains("Markdown fence");
        assertThat(collectErrors("# nothing")).singleElement().asString().contains("contains no settings");
        assertThat(collectErrors("name: a\nsource:\n\ttopics: t\n"))
                .containsExactly("p.yaml:3: this line is not valid YAML: it is indented with a tab; use spaces");
    }

    @Test
    void reportsWhyFileIsUnreadable(@TempDir Path directory) throws IOException {
        Path utf16File =
                Files.writeString(directory.resolve("wide.yaml"), NAME_AND_SOURCE + METRICS, StandardCharsets.UTF_16);
        assertThatThrownBy(() -> PipelineFile.read(utf16File, Map.of())).hasMessageEndingWith("save it as UTF-8");
        assertThatThrownBy(() -> PipelineFile.read(directory, Map.of())).hasMessageContaining("is a directory");
        assertThatThrownBy(() -> PipelineFile.read(directory.resolve("none"), Map.of()))
                .hasMessageEndingWith("no such file");
    }

    private static List<String> collectErrors(String yaml) {
        var failure = catchThrowableOfType(
                PipelineFileException.class, () -> PipelineFile.parse(yaml, "p.yaml", Map.of("SECRET", "hunter2")));
        assertThat(failure).isNotNull();
        return failure.getMessage().lines().toList();
    }
}
