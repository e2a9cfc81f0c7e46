package io.eventd.core.expression;

import static io.eventd.core.expression.FunctionDefinition.UNBOUNDED;
import static io.eventd.core.expression.ResultType.ARGUMENT;
import static io.eventd.core.expression.ResultType.BOOLEAN;
import static io.eventd.core.expression.ResultType.NUMBER;
import static io.eventd.core.expression.ResultType.TEXT;
import static io.eventd.core.expression.ResultType.TIME;

import io.eventd.core.value.Numbers;

/** The signature and the implementation of each {@link Operator}. */
public final class Operators {
    private Operators() {}

    public static ResultType getResultType(Operator operator) {
        return getDefinition(operator).resultType();
    }

    static FunctionDefinition getDefinition(Operator operator) {
        return switch (operator) {
            case AND ->
                new FunctionDefinition(
                        2, UNBOUNDED, BOOLEAN, call -> LogicalFunctions.compileShortCircuit(false, call));
            case OR ->
                new FunctionDefinition(2, UNBOUNDED, BOOLEAN, call -> LogicalFunctions.compileShortCircuit(true, call));
            case NOT -> new FunctionDefinition(1, 1, BOOLEAN, LogicalFunctions::compileNot);
            case IS_NULL -> new FunctionDefinition(1, 1, BOOLEAN, LogicalFunctions::compileIsNull);
            case IS_TRUE ->
                new FunctionDefinition(1, 1, BOOLEAN, call -> LogicalFunctions.compileBooleanTest(true, call));
            case IS_FALSE ->
                new FunctionDefinition(1, 1, BOOLEAN, call -> LogicalFunctions.compileBooleanTest(false, call));
            case SEARCHED_CASE -> new FunctionDefinition(3, UNBOUNDED, ARGUMENT, LogicalFunctions::compileSearchedCase);
            case SIMPLE_CASE -> new FunctionDefinition(4, UNBOUNDED, ARGUMENT, ComparisonFunctions::compileSimpleCase);
            case EQUAL ->
                new FunctionDefinition(2, 2, BOOLEAN, call -> ComparisonFunctions.compileEquality(true, call));
            case NOT_EQUAL ->
                new FunctionDefinition(2, 2, BOOLEAN, call -> ComparisonFunctions.compileEquality(false, call));
            case LESS_THAN ->
                new FunctionDefinition(
                        2, 2, BOOLEAN, call -> ComparisonFunctions.compileOrdering(comparison -> comparison < 0, call));
            case LESS_THAN_OR_EQUAL ->
                new FunctionDefinition(
                        2,
                        2,
                        BOOLEAN,
                        call -> ComparisonFunctions.compileOrdering(comparison -> comparison <= 0, call));
            case GREATER_THAN ->
                new FunctionDefinition(
                        2, 2, BOOLEAN, call -> ComparisonFunctions.compileOrdering(comparison -> comparison > 0, call));
            case GREATER_THAN_OR_EQUAL ->
                new FunctionDefinition(
                        2,
                        2,
                        BOOLEAN,
                        call -> ComparisonFunctions.compileOrdering(comparison -> comparison >= 0, call));
            case IS_DISTINCT_FROM -> new FunctionDefinition(2, 2, BOOLEAN, ComparisonFunctions::compileIsDistinct);
            case BETWEEN -> new FunctionDefinition(3, 3, BOOLEAN, ComparisonFunctions::compileBetween);
            case IN -> new FunctionDefinition(2, UNBOUNDED, BOOLEAN, ComparisonFunctions::compileIn);
            case LIKE -> new FunctionDefinition(3, 3, BOOLEAN, LikePattern::compile);
            case ADD -> new FunctionDefinition(2, 2, NUMBER, ArithmeticFunctions.compileBinary(Numbers::add));
            case SUBTRACT -> new FunctionDefinition(2, 2, NUMBER, ArithmeticFunctions.compileBinary(Numbers::subtract));
            case MULTIPLY -> new FunctionDefinition(2, 2, NUMBER, ArithmeticFunctions.compileBinary(Numbers::multiply));
            case DIVIDE -> new FunctionDefinition(2, 2, NUMBER, ArithmeticFunctions.compileBinary(Numbers::divide));
            case REMAINDER ->
                new FunctionDefinition(2, 2, NUMBER, ArithmeticFunctions.compileBinary(Numbers::remainder));
            case UNARY_MINUS -> new FunctionDefinition(1, 1, NUMBER, ArithmeticFunctions.compileUnary(Numbers::negate));
            case UNARY_PLUS -> new FunctionDefinition(1, 1, NUMBER, call -> call.getOperand(0)::evaluateNumber);
            case CONCAT -> new FunctionDefinition(2, 2, TEXT, call -> TextFunctions.compileConcat(false, call));
            case CAST_TO_NUMBER -> new FunctionDefinition(1, 1, NUMBER, Casts::compileToNumber);
            case CAST_TO_TEXT -> new FunctionDefinition(1, 1, TEXT, call -> call.getOperand(0)::evaluateText);
            case CAST_TO_BOOLEAN -> new FunctionDefinition(1, 1, BOOLEAN, Casts::compileToBoolean);
            case INTERVAL -> new FunctionDefinition(4, 4, NUMBER, DateArithmetic::compileInterval);
            case ADD_INTERVAL -> new FunctionDefinition(5, 5, TIME, DateArithmetic::compileAddInterval);
        };
    }
}
