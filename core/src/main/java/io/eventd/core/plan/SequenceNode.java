package io.eventd.core.plan;

import io.eventd.core.config.NamedExpression;
import io.eventd.core.expression.Expression;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Orders the rows of each key, and adds to each row the result of each of {@code calls}. The stream's {@code fields}
 * and {@code where} follow as a {@link ProjectNode} and a {@link FilterNode}, which read those results.
 *
 * @param expireMillis null if a key never starts afresh
 * @param fields the stream's computed fields, up to the last one that the arguments of a call read
 * @param calls distinct, and each after the calls whose results its arguments read
 */
public record SequenceNode(
        String stateName,
        String streamName,
        StreamNode input,
        List<Expression> by,
        @Nullable Long expireMillis,
        List<NamedExpression> fields,
        List<SequenceCall> calls)
        implements KeyedOperatorNode {
    /**
     * Returns the index in {@link #calls} of a call, or -1.
     *
     * @param visibleFieldCount the index of the computed field that contains it; for {@code where}, the number of fields
     */
    public int findCallIndex(Expression.Call call, int visibleFieldCount) {
        return calls.indexOf(SequenceCall.of(call, fields.subList(0, Math.min(visibleFieldCount, fields.size()))));
    }

    @Override
    public List<StreamNode> inputs() {
        return List.of(input);
    }
}
