package io.eventd.core.row;

import io.eventd.core.event.Event;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionEvaluator;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates a keyed operator's own expressions on serialized rows: the residual condition of a join, or the arguments of
 * a sequence's calls. The rows have every field that those read. Not thread-safe.
 */
public interface RowExpressions {
    /** Returns a compiler that sees the first {@code visibleFieldCount} computed fields of a sequence; 0 for a join. */
    ExpressionCompiler getCompiler(int visibleFieldCount);

    /** Supplies the current row's result of a sequence's call, for the arguments of later calls that read it. */
    void bindResult(int callIndex, ExpressionEvaluator result);

    /** Returns the reused event on which to evaluate compiled expressions. Both rows must stay valid meanwhile. */
    Event loadRow(Row row, @Nullable Row match);
}
