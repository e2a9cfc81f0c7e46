package io.eventd.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.event.Event;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.metric.EvaluatedRow;
import io.eventd.core.metric.GroupAccumulators;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.Value;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.json.JsonMapper;

/**
 * Any text either compiles or is rejected with a message, and then any event is aggregated or rejected. See bin/fuzz.
 */
public class ExpressionFuzzTest {
    private static final Pipeline BASE = PipelineFile.parse(
            "{name: f, source: {topics: t}, metrics: {m: {values: {n: count(*)}}}}", "f.yaml", Map.of());

    private static final List<Value> VALUES = List.of(
            new Value(),
            new Value().setBoolean(true),
            new Value().setLong(0),
            new Value().setLong(Long.MIN_VALUE),
            new Value().setCompact(-25, 1),
            new Value().setNumber(new BigDecimal("9e99")),
            new Value().setNumber(new BigDecimal("1e-99")),
            new Value().setText(""),
            new Value().setText("12"),
            new Value().setText("2024-01-01 10:00:00"),
            new Value().setText("a/é:%\uD83D\uDE00\u0000"));

    public static void fuzzerTestOneInput(byte[] input) {
        String text = new String(input, UTF_8);
        compileAndEvaluate(text, "count(*)");
        compileAndEvaluate("k", text);
    }

    @ParameterizedTest
    @CsvFileSource(resources = "/fuzz/ExpressionFuzzTest.txt", delimiter = '\t', quoteCharacter = '~')
    void seedsCompileAndTheirPrefixesThrowNothingUnexpected(String seed) {
        assertThat(compileAndEvaluate(seed, "count(*)") || compileAndEvaluate("k", seed))
                .isTrue();
        for (int length = 0; length < seed.length(); length++) {
            fuzzerTestOneInput(seed.substring(0, length).getBytes(UTF_8));
        }
    }

    private static boolean compileAndEvaluate(String by, String value) {
        var values = List.of(new NamedExpression("v", value));
        var metric = new Metric(
                "m",
                BASE.metrics().getFirst().from(),
                null,
                List.of(by),
                new WindowSpec.Total(),
                values,
                null,
                null,
                true,
                0,
                null,
                Set.of());
        CompiledSource pipeline;
        try {
            pipeline = CompiledSource.ofAll(PipelinePlan.of(new Pipeline(
                            "f",
                            BASE.kafka(),
                            BASE.redis(),
                            Map.of(),
                            BASE.sources(),
                            List.of(),
                            List.of(metric),
                            List.of())))
                    .getFirst();
        } catch (ExpressionException invalidExpression) {
            return false;
        }
        Event event = pipeline.createEvent();
        for (int iteration = 0; iteration < 3 * VALUES.size(); iteration++) {
            for (int fieldIndex = 0; fieldIndex < pipeline.fields().size(); fieldIndex++) {
                event.getField(fieldIndex)
                        .set(VALUES.get((iteration + fieldIndex * (iteration / VALUES.size())) % VALUES.size()));
            }
            aggregateEvent(pipeline.metrics().get(0), event);
        }
        return true;
    }

    private static void aggregateEvent(CompiledMetric metric, Event event) {
        EvaluatedRow row = metric.createRow();
        try {
            metric.evaluate(event, row);
        } catch (RejectedException rejected) {
            return;
        }
        GroupAccumulators accumulators = metric.createAccumulators();
        accumulators.ensureCapacity(1);
        accumulators.add(0, row);
        metric.computeResult(accumulators, 0, ByteReader.of(row.groupKey().toByteArray()));
        var bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = JsonMapper.shared().createGenerator(bytes)) {
            json.writeStartObject();
            metric.writeValues(json);
        }
        assertThat(JsonMapper.shared().readTree(bytes.toByteArray()).has("v")).isTrue();
        assertThat((long) bytes.size()).isLessThan(metric.computeMaxResultBytes());
    }
}
