package io.eventd.core.expression;

import io.eventd.core.event.Event;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.core.value.Value.Kind;
import io.eventd.core.value.ValueText;

/** An expression with its evaluator, and coercion of the result to the kind that the caller needs. Null stays null. */
public final class CompiledExpression {
    private final Expression expression;
    private final ExpressionEvaluator evaluator;
    private final String label;
    private final Value converted = new Value();

    CompiledExpression(Expression expression, ExpressionEvaluator evaluator) {
        this.expression = expression;
        this.evaluator = evaluator;
        String fields = expression.describeFields();
        if (expression instanceof Expression.Field) {
            label = fields;
        } else {
            label = fields.isEmpty() ? "a value" : "a value made from " + fields;
        }
    }

    /** Most operands are fields or constants. Testing for those classes is much cheaper than a megamorphic call. */
    public Value evaluate(Event event) {
        if (evaluator instanceof ExpressionEvaluator.FieldAccess field) {
            return field.evaluate(event);
        }
        return evaluator instanceof ExpressionEvaluator.Constant constant
                ? constant.value()
                : evaluator.evaluate(event);
    }

    /** Returns false if this condition is false or null. */
    public boolean isTrue(Event event) {
        return evaluateBoolean(event).isTrue();
    }

    /** Returns the value of a non-null constant. {@code description} names the operand in the error otherwise. */
    public Value requireConstant(String description) {
        if (evaluator instanceof ExpressionEvaluator.Constant constant
                && !constant.value().isNull()) {
            return constant.value();
        }
        throw new ExpressionException(description + " must be a constant, and not null");
    }

    Expression expression() {
        return expression;
    }

    boolean isConstant() {
        return evaluator instanceof ExpressionEvaluator.Constant;
    }

    Value evaluateNumber(Event event) {
        return convertToNumber(evaluate(event));
    }

    /** Converts a result of this expression. */
    Value convertToNumber(Value value) {
        if (value.kind() == Kind.NUMBER || value.isNull()) {
            return value;
        }
        if (!Numbers.coerce(value, converted)) {
            throw createTypeError(value, "a number");
        }
        return converted;
    }

    Value evaluateBoolean(Event event) {
        return convertToBoolean(evaluate(event));
    }

    /** Converts a result of this expression. */
    Value convertToBoolean(Value value) {
        if (value.kind() == Kind.BOOLEAN || value.isNull()) {
            return value;
        }
        if (!Casts.coerceToBoolean(value, converted)) {
            throw createTypeError(value, "true or false");
        }
        return converted;
    }

    Value evaluateText(Event event) {
        return convertToText(evaluate(event));
    }

    /** Converts a result of this expression. */
    Value convertToText(Value value) {
        if (value.kind() == Kind.TEXT || value.isNull()) {
            return value;
        }
        ValueText.write(value, converted.startText());
        return converted;
    }

    RejectedException createTypeError(Value value, String expectedType) {
        return new RejectedException(
                RejectionReason.BAD_VALUE,
                label + " is " + ValueText.describe(value) + ", which is not " + expectedType);
    }
}
