package io.eventd.core.expression;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;

/** Conversions between value kinds. An explicit cast also converts between booleans and the numbers 1 and 0. */
final class Casts {
    private static final Value ZERO = new Value().setLong(0);
    private static final Value ONE = new Value().setLong(1);

    private Casts() {}

    static ExpressionEvaluator compileToNumber(FunctionCallContext call) {
        CompiledExpression operand = call.getOperand(0);
        Value out = call.out();
        return event -> {
            Value value = operand.evaluate(event);
            if (value.isNull() || Numbers.coerce(value, out)) {
                return value.isNull() ? value : out;
            }
            if (!coerceTrueOrFalse(value, out)) {
                throw operand.createTypeError(value, "a number");
            }
            return out.setLong(out.isTrue() ? 1 : 0);
        };
    }

    static ExpressionEvaluator compileToBoolean(FunctionCallContext call) {
        CompiledExpression operand = call.getOperand(0);
        Value out = call.out();
        return event -> {
            Value value = operand.evaluate(event);
            if (value.isNull() || coerceToBoolean(value, out)) {
                return value.isNull() ? value : out;
            }
            if (!Numbers.coerce(value, out)) {
                throw operand.createTypeError(value, "true or false");
            }
            return out.setBoolean(Numbers.signum(out) != 0);
        };
    }

    /**
     * If the value is a boolean, the number 1 or 0, or one of the texts true, false, t, f, yes, no, 1 and 0 in any
     * case, sets {@code out} and returns true.
     */
    static boolean coerceToBoolean(Value value, Value out) {
        if (coerceTrueOrFalse(value, out)) {
            return true;
        }
        boolean isTrue = matchesAbbreviation(value, ONE, "1", "t", "yes");
        if (isTrue || matchesAbbreviation(value, ZERO, "0", "f", "no")) {
            out.setBoolean(isTrue);
            return true;
        }
        return false;
    }

    /** If the value is a boolean, or the text "true" or "false" in any case, sets {@code out} and returns true. */
    static boolean coerceTrueOrFalse(Value value, Value out) {
        boolean isText = value.kind() == Value.Kind.TEXT;
        boolean isTrue = value.isTrue() || (isText && equalsIgnoreCase(value.utf8(), "true"));
        if (isTrue || value.kind() == Value.Kind.BOOLEAN || (isText && equalsIgnoreCase(value.utf8(), "false"))) {
            out.setBoolean(isTrue);
            return true;
        }
        return false;
    }

    private static boolean matchesAbbreviation(Value value, Value number, String digit, String letter, String word) {
        return switch (value.kind()) {
            case NUMBER -> Numbers.compare(value, number) == 0;
            case TEXT ->
                equalsIgnoreCase(value.utf8(), digit)
                        || equalsIgnoreCase(value.utf8(), letter)
                        || equalsIgnoreCase(value.utf8(), word);
            case NULL, BOOLEAN, JSON -> false;
        };
    }

    private static boolean equalsIgnoreCase(ByteWriter text, String lowerCaseWord) {
        boolean equal = text.size() == lowerCaseWord.length();
        for (int i = 0; equal && i < lowerCaseWord.length(); i++) {
            equal = Character.toLowerCase(text.array()[i]) == lowerCaseWord.charAt(i);
        }
        return equal;
    }
}
