package io.eventd.core.pipelinefile;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.KafkaSettings;
import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.config.WindowSpec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineFileTest {
    private static final String ALL_SETTINGS = """
            name: shop
            kafka: {bootstrap: [a:1, b:2], properties: {acks: all, sasl: {mechanism: PLAIN}}}
            redis: {uri: "localhost:6379"}
            flink: {parallelism.default: 2}
            source:
              topics: [orders, refunds]
              format: csv
              columns: [id, t, k]
              separator: ";"
              nulls: [NULL, NA]
              start: 2024-01-01 08:00:00
              time: {field: t, unit: s, zone: Asia/Shanghai}
              dedupe: {fields: [id], within: 10m}
            metrics:
              best:
                where: k <> 'x'
                by: [k, "substring(id, 1, 2)"]
                window: {size: 1d}
                values: {n: count(*), last: max(t)}
                having: n > 1
                top: {n: 3, by: n, per: [k]}
                emit: live
                keep: [windows, latest]
            """;

    @Test
    void readsEverySetting() {
        Pipeline pipeline = parse(ALL_SETTINGS);
        assertThat(pipeline.kafka())
                .isEqualTo(new KafkaSettings("a:1,b:2", Map.of("acks", "all", "sasl.mechanism", "PLAIN")));
        assertThat(pipeline.redis().uri()).isEqualTo("redis://localhost:6379");
        assertThat(pipeline.flink()).isEqualTo(Map.of("parallelism.default", "2"));
        assertThat(pipeline.sources().getFirst().format())
                .isEqualTo(new SourceConfig.Format.Csv(List.of("id", "t", "k"), ';', null, List.of("NULL", "NA")));
        assertThat(pipeline.sources().getFirst().start())
                .isEqualTo(new SourceConfig.Start.At(Instant.parse("2024-01-01T00:00:00Z")));
        assertThat(pipeline.metrics().get(0).ttl()).isEqualTo(Duration.ofDays(5));
        assertThat(pipeline.metrics().get(0).retentionModes()).containsExactlyInAnyOrder(Metric.RetentionMode.values());
    }

    @Test
    void readsJsonAndFillsInDefaults() {
        Pipeline pipeline = parse("""
                {
                \t"name":"a",
                \t"source": {"topics": ["t"]},
                \t"metrics": {"m": {"values": {"n": "count(*)"}}}
                }""");
        assertThat(pipeline.sources().getFirst().time())
                .isEqualTo(new TimeSettings(null, null, null, ZoneOffset.UTC, 10_000, 60_000, 60_000));
        var values = List.of(new NamedExpression("n", "count(*)"));
        assertThat(pipeline.metrics())
                .containsExactly(new Metric(
                        "m",
                        List.of(SourceConfig.DEFAULT_NAME),
                        null,
                        List.of(),
                        new WindowSpec.Total(),
                        values,
                        null,
                        null,
                        true,
                        60_000,
                        null,
                        Set.of(Metric.RetentionMode.WINDOWS)));
    }

    @Test
    void resolvesAnchorsAndMergeKeys() {
        Pipeline pipeline = parse("""
                name: a
                source: {topics: t}
                metrics:
                  one: &base {window: 1m, values: {n: count(*)}}
                  two: {<<: *base, window: 2m}
                """);
        assertThat(pipeline.metrics())
                .extracting(Metric::ttl)
                .containsExactly(Duration.ofMinutes(5), Duration.ofMinutes(10));
    }

    @Test
    void substitutesVariablesWithoutParsingThemAsYaml() {
        String yaml = """
                name: ${NAME:-shop}
                kafka:
                  bootstrap: ${BOOTSTRAP:-}
                  properties:
                    password: ${SECRET}
                    literal: $${SECRET}
                source: {topics: "${TOPICS}"}
                metrics: {m: {values: {n: count(*)}}}
                """;
        String secret = " a: [b\n#${NAME} $1\\";
        Pipeline pipeline = PipelineFile.parse(yaml, "p.yaml", Map.of("NAME", "", "SECRET", secret, "TOPICS", "a,b"));
        assertThat(pipeline.name()).isEqualTo("shop");
        assertThat(pipeline.kafka())
                .isEqualTo(new KafkaSettings("", Map.of("password", secret, "literal", "${SECRET}")));
        assertThat(pipeline.sources().getFirst().topics()).containsExactly("a", "b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {size: 90 seconds}                   | 90000     | 90000    | 0
            {size: 1H30M, slide: 0.5h}           | 5400000   | 1800000  | 0
            {size: 1m, offset: -10s}             | 60000     | 60000    | 50000
            {size: 1h, zone: Asia/Kolkata}       | 3600000   | 3600000  | 1800000
            {size: 24h, zone: Europe/Berlin}     | 86400000  | 86400000 | 82800000
            {size: 2d, slide: 6h, zone: UTC+8}   | 172800000 | 21600000 | 14400000
            """)
    void readsFixedWindows(String window, long size, long slide, long offset) {
        assertThat(parseWindow(window)).isEqualTo(new WindowSpec.Fixed(size, slide, offset));
    }

    @Test
    void readsCalendarWindowsAndSessions() {
        ZoneId berlin = ZoneId.of("Europe/Berlin");
        assertThat(parseWindow("{size: 1w, offset: 6h, zone: Europe/Berlin}"))
                .isEqualTo(new WindowSpec.Calendar(Period.ofDays(7), Period.ofDays(7), true, 21_600_000, berlin));
        assertThat(parseWindow("{size: 1y, slide: 3mo}"))
                .isEqualTo(new WindowSpec.Calendar(Period.ofMonths(12), Period.ofMonths(3), false, 0, ZoneOffset.UTC));
        assertThat(parseWindow("{gap: 30 min}")).isEqualTo(new WindowSpec.Session(1_800_000));
    }

    @Test
    void roundTripsThroughJavaSerialization() throws Exception {
        var bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(parse(ALL_SETTINGS));
        assertThat(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject())
                .isEqualTo(parse(ALL_SETTINGS));
    }

    private static WindowSpec parseWindow(String yaml) {
        return parse("{name: a, source: {topics: t}, metrics: {m: {values: {n: count(*)}, window: " + yaml + "}}}")
                .metrics()
                .get(0)
                .window();
    }

    private static Pipeline parse(String yaml) {
        return PipelineFile.parse(yaml, "p.yaml", Map.of());
    }
}
