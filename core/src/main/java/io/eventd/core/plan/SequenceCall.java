package io.eventd.core.plan;

import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.StreamConfig;
import io.eventd.core.expression.Expression;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A call of a sequence function in a stream's {@code fields} or {@code where}.
 *
 * @param visibleFieldCount its arguments are evaluated on the input row with this many of the stream's computed fields;
 *     it is the least number that gives them their meaning, so calls with equal results are equal
 */
public record SequenceCall(Expression.Call call, int visibleFieldCount) {
    static SequenceCall of(Expression.Call call, List<NamedExpression> visibleFields) {
        int fieldCount = visibleFields.size();
        while (fieldCount > 0
                && !readsField(call, visibleFields.get(fieldCount - 1).name())) {
            fieldCount--;
        }
        return new SequenceCall(call, fieldCount);
    }

    /** Returns the distinct calls of a stream in evaluation order: a nested call precedes the one that contains it. */
    static List<SequenceCall> findAll(StreamConfig stream) {
        List<NamedExpression> fields = stream.fields();
        Set<SequenceCall> calls = new LinkedHashSet<>();
        for (int index = 0; index < fields.size(); index++) {
            collectCalls(Expression.parse(fields.get(index).expression()), fields.subList(0, index), calls);
        }
        if (stream.where() != null) {
            collectCalls(Expression.parse(stream.where()), fields, calls);
        }
        return List.copyOf(calls);
    }

    private static void collectCalls(
            Expression expression, List<NamedExpression> visibleFields, Set<SequenceCall> calls) {
        expression.children().forEach(child -> collectCalls(child, visibleFields, calls));
        if (expression instanceof Expression.Call call && call.isSequenceFunction()) {
            calls.add(of(call, visibleFields));
        }
    }

    private static boolean readsField(Expression expression, String name) {
        return expression instanceof Expression.Field field
                ? field.path().startsWith(name)
                : expression.children().stream().anyMatch(child -> readsField(child, name));
    }
}
