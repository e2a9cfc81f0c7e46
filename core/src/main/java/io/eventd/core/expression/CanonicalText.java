package io.eventd.core.expression;

import static java.util.stream.Collectors.joining;

import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.Expression.Literal;
import io.eventd.core.expression.Expression.Operation;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The stored format of an expression. Accumulators in keyed state are ordered by this text, and semantic fingerprints
 * contain it, so changing it would restore accumulators into the wrong aggregates with no error. A new operator gets a
 * new name; existing names never change. A function is stored under the name by which users call it.
 */
final class CanonicalText {
    private CanonicalText() {}

    static String format(Expression expression) {
        return switch (expression) {
            case Literal literal -> formatLiteral(literal);
            case Field field ->
                field.path().segments().stream()
                        .map(CanonicalText::formatSegment)
                        .collect(joining("."));
            case Operation operation -> formatCall(getOperatorName(operation.operator()), operation.operands());
            case Call call ->
                formatCall(call.name(), call.arguments())
                        + (call.filter() == null ? "" : "filter(" + format(call.filter()) + ")")
                        + (call.horizonMillis() == Call.NO_HORIZON ? "" : "over last(" + call.horizonMillis() + ")");
        };
    }

    static String getOperatorName(Operator operator) {
        return switch (operator) {
            case AND -> "and";
            case OR -> "or";
            case NOT -> "not";
            case IS_NULL -> "is null";
            case IS_TRUE -> "is true";
            case IS_FALSE -> "is false";
            case SEARCHED_CASE -> "case when";
            case SIMPLE_CASE -> "case of";
            case EQUAL -> "=";
            case NOT_EQUAL -> "<>";
            case LESS_THAN -> "<";
            case LESS_THAN_OR_EQUAL -> "<=";
            case GREATER_THAN -> ">";
            case GREATER_THAN_OR_EQUAL -> ">=";
            case IS_DISTINCT_FROM -> "is distinct";
            case BETWEEN -> "between";
            case IN -> "in";
            case LIKE -> "like";
            case ADD -> "+";
            case SUBTRACT -> "-";
            case MULTIPLY -> "*";
            case DIVIDE -> "/";
            case REMAINDER -> "%";
            case UNARY_MINUS -> "unary -";
            case UNARY_PLUS -> "unary +";
            case CONCAT -> "||";
            case CAST_TO_NUMBER -> "as number";
            case CAST_TO_TEXT -> "as text";
            case CAST_TO_BOOLEAN -> "as boolean";
            case INTERVAL -> "interval of";
            case ADD_INTERVAL -> "+ interval";
        };
    }

    static Optional<Operator> findOperator(String name) {
        return Arrays.stream(Operator.values())
                .filter(operator -> getOperatorName(operator).equals(name))
                .findFirst();
    }

    private static String formatLiteral(Literal literal) {
        return switch (literal.kind()) {
            case TEXT -> "'" + literal.text().replace("'", "''") + "'";
            case NULL, BOOLEAN, NUMBER, JSON -> literal.text();
        };
    }

    private static String formatSegment(FieldPath.Segment segment) {
        return switch (segment) {
            case FieldPath.Name name -> '"' + name.name().replace("\"", "\"\"") + '"';
            case FieldPath.Index index -> "[" + index.index() + "]";
        };
    }

    private static String formatCall(String name, List<Expression> arguments) {
        return arguments.stream().map(CanonicalText::format).collect(joining(",", name + "(", ")"));
    }
}
