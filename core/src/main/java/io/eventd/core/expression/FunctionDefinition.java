package io.eventd.core.expression;

import java.util.function.Function;

/** The signature and the implementation of an operator or a scalar function. */
record FunctionDefinition(
        int minArgumentCount,
        int maxArgumentCount,
        ResultType resultType,
        Function<FunctionCallContext, ExpressionEvaluator> compiler) {
    static final int UNBOUNDED = Integer.MAX_VALUE;
}
