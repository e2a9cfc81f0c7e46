package io.eventd.core.metric;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.event.JsonTestDecoder;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.json.JsonMapper;

class CompiledMetricTest {
    private final List<String> rejections = new ArrayList<>();
    private CompiledSource source;
    private CompiledMetric metric;
    private GroupAccumulators accumulators;
    private EvaluatedRow row;

    @Test
    void evaluatesValuesOverSharedAggregateCalls() {
        compile("""
                where: type = 'A'
                values:
                  rate: round(errors / count(*), 2)
                  errors: count(*) filter (where status >= 500)
                  total: SUM(v)
                  twice: sum( v ) * 2
                """);
        addEvents("{type: A, status: 500, v: 0.1}", "{type: A, v: '0.2'}", "{type: A, status: 200}", "{type: B, v: 9}");
        assertThat(computePayload("global")).isEqualTo("{\"rate\":0.33,\"errors\":1,\"total\":0.3,\"twice\":0.6}");
        assertThat(metric.getAggregateCalls()).extracting(AggregateCall::name).containsExactly("count", "count", "sum");
    }

    @Test
    void convertsArgumentOfConditionalAggregatesLikeCondition() {
        compile("values: {n: count_if(a), any: bool_or(a), all: bool_and(a), none: bool_or(b)}");
        addEvents("{a: 'yes'}", "{a: 1}", "{a: 'F'}", "{}", "{a: 2}");
        assertThat(computePayload("global")).isEqualTo("{\"n\":2,\"any\":true,\"all\":false,\"none\":null}");
        assertThat(rejections).containsExactly("bad-value: a is 2, which is not true or false");
        assertThatThrownBy(() -> compile("values: {n: count_if(a + 1)}")).hasMessageContaining("a condition is needed");
    }

    @Test
    void countsDistinctTuplesThatHaveNoNull() {
        compile("values: {n: 'count(distinct a, b)'}");
        addEvents("{a: x, b: yz}", "{a: xy, b: z}", "{a: 7, b: z}", "{a: '7', b: z}", "{a: x}", "{b: x}");
        assertThat(computePayload("global")).isEqualTo("{\"n\":3}");
    }

    @Test
    void rejectsWholeEventIfOneArgumentIsInvalid() {
        compile("values: {n: count(*), s: sum(v), p: sum(w * w)}");
        addEvents("{v: 1}", "{v: NA}", "{v: 1, w: x}", "{v: 1, w: 1e60}");
        assertThat(computePayload("global")).isEqualTo("{\"n\":1,\"s\":1,\"p\":null}");
        assertThat(rejections)
                .containsExactly(
                        "bad-value: sum needs a number, and \"NA\" is not one (from v)",
                        "bad-value: w is \"x\", which is not a number",
                        "too-large: sum takes numbers of up to 100 digits (from w)");
    }

    @Test
    void escapesGroupKeysAndDecodesThemForValues() {
        compile("{by: [a, lower(b)], values: {a: a, b: LOWER(b)}}");
        assertThat(Stream.of("{a: 'a:b', b: C}", "{a: a, b: 'b:c'}", "{b: ''}", "{a: '%null', b: 7.0}")
                        .map(this::evaluateGroupKey))
                .containsExactly("a%3Ab:c", "a:b%3Ac", "%null:", "%25null:7");
        assertThat(computePayload("a%3Ab:%25null")).isEqualTo("{\"a\":\"a:b\",\"b\":\"%null\"}");
        assertThat(computePayload("%null:")).isEqualTo("{\"a\":null,\"b\":\"\"}");
    }

    @Test
    void rejectsGroupKeyOver4KiB() {
        compile("{by: a, values: {n: count(*)}}");
        addEvents("{a: " + "x".repeat(4096) + "}", "{a: " + "x".repeat(4097) + "}", "{a: '" + ":".repeat(1366) + "'}");
        assertThat(rejections).hasSize(2).containsOnly("too-large: the group is longer than 4 KiB");
    }

    @Test
    void resolvesValuesGroupFieldsAndAggregatesInHaving() {
        compile("{by: [k, v], values: {v: sum(v)}, having: v > 2 and count(*) > 1 and k <> 'x'}");
        addEvents("{v: 1}", "{v: 1}");
        assertThat(computePayload("a:1")).isNull();
        addEvents("{v: 1}");
        assertThat(computePayload("a:1")).isEqualTo("{\"v\":3}");
        assertThat(computePayload("x:1")).isNull();
    }

    @Test
    void returnsNullForValueWhoseEvaluationFails() {
        compile("values: {sum: max(v) + 1, long: max(v) || max(v), n: count(*)}");
        addEvents("{v: " + "x".repeat(3000) + "}");
        assertThat(computePayload("global")).isEqualTo("{\"sum\":null,\"long\":null,\"n\":1}");
    }

    @Test
    void restoresStateAfterValuesAreReordered() {
        compile("values: {s: sum(v), n: count(*), d: count(distinct v)}");
        addEvents("{v: 5}", "{v: 5}");
        ByteWriter state = new ByteWriter();
        accumulators.write(0, state);
        compile("values: {d: count(distinct v), n: count(*), s: sum(v)}");
        accumulators.merge(0, 2, ByteReader.of(state.toByteArray()));
        assertThat(computePayload("global")).isEqualTo("{\"d\":1,\"n\":2,\"s\":10}");
        assertThat(accumulators.getDistinctAccumulators()).hasSize(1);
    }

    @Test
    void computesResultFromExternalAggregates() {
        compile("values: {p: 'percentile(v * 2, 0.5) filter (where v > 1) + 1'}");
        AggregateCall call = metric.getAggregateCalls().getFirst();
        assertThat(call.constants()).extracting(ValueText::of).containsExactly("0.5");
        assertThat(call.evaluate(parseEvent("{v: 1}"))).isNull();
        assertThat(call.evaluate(parseEvent("{v: 2}")))
                .extracting(ValueText::of)
                .containsExactly("4");
        metric.computeResult(List.of(new Value().setLong(9)), new ByteReader());
        assertThat(ValueText.of(metric.getValue(0))).isEqualTo("10");
    }

    @Test
    void encodesDedupeIdLikeGroupKey() {
        compile("values: {n: count(*)}");
        ByteWriter id = new ByteWriter();
        assertThat(source.writeDedupeId(parseEvent("{event-id: 7.0}"), id)).isTrue();
        assertThat(id.toByteArray()).asString(UTF_8).isEqualTo("7");
        assertThat(source.writeDedupeId(parseEvent("{}"), id)).isFalse();
    }

    @Test
    void aggregatesTypicalEventWithoutAllocating() {
        compile("""
                where: type in ('A', 'B') and price > 1 and url like '/a%' and hour(_time) < 24
                by: [lower(type), floor(price / 3), "split_part(url, '/', 2)"]
                values: {sales: sum(price * quantity), late: avg(_timestamp - _time)}
                """);
        Event event = parseEvent("{type: A, price: '10.50', quantity: 2, url: /a/b}");
        var thread = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        aggregateEvent(event);
        long before = thread.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 100_000; i++) {
            aggregateEvent(event);
        }
        assertThat(thread.getCurrentThreadAllocatedBytes() - before).isLessThan(100_000);
        assertThat(computePayload("a:3:a")).isEqualTo("{\"sales\":2100021,\"late\":0}");
    }

    private void compile(String yaml) {
        String file = "name: t\nsource: {topics: t, dedupe: {fields: event-id, within: 1m}}\nmetrics:\n  m:\n"
                + yaml.indent(4);
        source = CompiledSource.ofAll(PipelinePlan.of(PipelineFile.parse(file, "t.yaml", Map.of())))
                .getFirst();
        metric = source.metrics().getFirst();
        row = metric.createRow();
        accumulators = metric.createAccumulators();
        accumulators.ensureCapacity(1);
    }

    /** Accepts JSON with unquoted names and strings. */
    private Event parseEvent(String relaxedJson) {
        Event event = source.createEvent();
        event.setValue(relaxedJson
                .replaceAll("'([^']*)'|(?<![\\w.])([A-Za-z/][\\w/-]*)", "\"$1$2\"")
                .getBytes(UTF_8));
        new JsonTestDecoder(source.fields()).decode(event);
        return event;
    }

    private void addEvents(String... events) {
        for (String relaxedJson : events) {
            try {
                aggregateEvent(parseEvent(relaxedJson));
            } catch (RejectedException e) {
                rejections.add(e.reason().label() + ": " + e.detail());
            }
        }
    }

    private void aggregateEvent(Event event) {
        if (metric.matches(event)) {
            accumulators.add(0, evaluateRow(event));
        }
    }

    private String evaluateGroupKey(String relaxedJson) {
        return new String(evaluateRow(parseEvent(relaxedJson)).groupKey().toByteArray(), UTF_8);
    }

    private EvaluatedRow evaluateRow(Event event) {
        metric.evaluate(event, row);
        return row;
    }

    private String computePayload(String group) {
        if (!metric.computeResult(accumulators, 0, ByteReader.of(group.getBytes(UTF_8)))) {
            return null;
        }
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JsonMapper.shared().createGenerator(text)) {
            json.writeStartObject();
            metric.writeValues(json);
        }
        return text.toString();
    }
}
