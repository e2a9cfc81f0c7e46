package io.eventd.engine.join;

import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.result.RejectedException;
import io.eventd.core.row.Row;
import io.eventd.core.row.RowExpressions;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.operator.RowCollector;
import org.jspecify.annotations.Nullable;

/**
 * Applies a join's residual condition to pairs of rows with equal keys. A pair on which the condition fails to evaluate
 * counts as a match whose output is a dead letter, so the error is reported whatever the arrival order.
 */
final class PairMatcher {
    private final RowExpressions expressions;
    private final RowCollector output;
    private final @Nullable CompiledExpression residual;

    PairMatcher(JoinNode node, OperatorContext context) {
        expressions = context.expressions();
        output = context.output();
        Expression condition = node.condition().residual();
        residual = condition == null ? null : expressions.getCompiler(0).compileCondition(condition);
    }

    boolean matchesEveryPair() {
        return residual == null;
    }

    boolean matches(Row left, Row right) {
        try {
            return evaluateResidual(left, right);
        } catch (RejectedException reportedOnEmission) {
            return true;
        }
    }

    void emitMatch(int weight, Row left, Row right) {
        try {
            evaluateResidual(left, right);
        } catch (RejectedException rejection) {
            output.rejectRow(weight, left, rejection);
            return;
        }
        output.collectRow(weight, left, right);
    }

    void emitIfUnmatched(int weight, LeftRow left) {
        if (left.isUnmatched()) {
            output.collectRow(weight, left.row, null);
        }
    }

    private boolean evaluateResidual(Row left, Row right) {
        return residual == null || residual.isTrue(expressions.loadRow(left, right));
    }
}
