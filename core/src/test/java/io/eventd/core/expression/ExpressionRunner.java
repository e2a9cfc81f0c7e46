package io.eventd.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.Event;
import io.eventd.core.event.JsonTestDecoder;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import java.util.Map;

/** Evaluates an expression on a JSON event, and formats the outcome: a value, quoted text, or a rejection reason. */
final class ExpressionRunner {
    private static final TimeSettings DEFAULT_TIME = parseTimeSettings("{zone: Asia/Shanghai}");

    private ExpressionRunner() {}

    static TimeSettings parseTimeSettings(String yaml) {
        String file = "{name: t, source: {topics: orders, time: " + yaml + "}, metrics: {m: {values: {n: count(*)}}}}";
        return PipelineFile.parse(file, "t.yaml", Map.of()).sources().getFirst().time();
    }

    static String evaluate(String expression, String json) {
        return evaluate(expression, json, DEFAULT_TIME);
    }

    static String evaluate(String expression, String json, TimeSettings time) {
        EventScope scope = new EventScope();
        CompiledExpression compiled = new ExpressionCompiler(scope, time).compile(Expression.parse(expression));
        Event event = new Event(scope.fields().size());
        event.topic = "orders";
        event.key = "k1".getBytes(UTF_8);
        event.timestamp = 1_700_004_600_000L;
        event.setValue(json.getBytes(UTF_8));
        new JsonTestDecoder(scope.fields()).decode(event);
        try {
            Value value = compiled.evaluate(event);
            return value.kind() == Value.Kind.TEXT ? "'" + value.text() + "'" : ValueText.of(value);
        } catch (RejectedException e) {
            return e.reason().label();
        }
    }
}
