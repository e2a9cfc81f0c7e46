package io.eventd.core.expression;

import io.eventd.core.expression.Expression.Operation;
import java.util.List;

/** An expression and its depth as written: parentheses count, and nodes added by {@link #with} do not. */
record ParsedExpression(Expression expression, int depth) {
    /** Bounds the recursion of compilation and evaluation. */
    private static final int MAX_DEPTH = 200;

    ParsedExpression {
        if (depth > MAX_DEPTH) {
            throw new ExpressionException("operators may be nested at most " + MAX_DEPTH + " deep");
        }
    }

    static ParsedExpression of(Expression expression, List<ParsedExpression> children) {
        return new ParsedExpression(
                expression,
                1 + children.stream().mapToInt(ParsedExpression::depth).max().orElse(0));
    }

    static ParsedExpression of(Expression leaf) {
        return new ParsedExpression(leaf, 1);
    }

    static ParsedExpression of(Operator operator, List<ParsedExpression> operands) {
        return of(IntervalRewriter.rewrite(new Operation(operator, toExpressions(operands))), operands);
    }

    static List<Expression> toExpressions(List<ParsedExpression> parsed) {
        return parsed.stream().map(ParsedExpression::expression).toList();
    }

    ParsedExpression with(Expression rewritten) {
        return new ParsedExpression(rewritten, depth);
    }

    ParsedExpression negateIf(boolean negated) {
        return negated ? with(Operation.of(Operator.NOT, expression)) : this;
    }
}
