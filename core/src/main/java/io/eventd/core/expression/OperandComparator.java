package io.eventd.core.expression;

import io.eventd.core.result.RejectedException;
import io.eventd.core.time.TimestampSyntax;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.core.value.Value.Kind;
import io.eventd.core.value.ValueComparator;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Compares the values of a call's operands, each given with its operand index. The first rule that applies decides:
 *
 * <ol>
 *   <li>A value that is compared with a boolean must convert to a boolean.
 *   <li>Numbers and numeric text are compared as numbers, because every CSV field is text. Two texts are only ordered
 *       that way: like group keys, "1.0" and "1" are not equal. Beside a declared time, an epoch number is converted to milliseconds.
 *   <li>A timestamp is compared with another one, or with an epoch number, as an instant.
 *   <li>Two texts are compared by their bytes.
 * </ol>
 */
final class OperandComparator {
    private static final int INCOMPARABLE = Integer.MIN_VALUE;

    private final CompiledExpression[] operands;
    private final TimestampSyntax syntax;
    private final @Nullable TimeOperand[] timeOperands;
    private final Value left = new Value();
    private final Value right = new Value();

    OperandComparator(FunctionCallContext call) {
        operands = call.toOperandArray();
        syntax = TimeFunctions.resolveTimestampSyntax(
                Arrays.stream(operands).map(CompiledExpression::expression).toList(), call.time());
        timeOperands = new TimeOperand[operands.length];
        for (int index = 0; index < operands.length; index++) {
            timeOperands[index] = TimeOperand.of(operands[index], syntax, call.time());
        }
    }

    TimestampSyntax syntax() {
        return syntax;
    }

    /** Returns true if the operand is a constant text that equals another text only if their bytes are equal. */
    boolean isPlainTextConstant(int index) {
        return timeOperands[index] == null
                && operands[index].evaluate(FunctionCallContext.NO_EVENT).kind() == Kind.TEXT;
    }

    /** Null-safe equality: null equals only null. */
    boolean areEqual(int aIndex, Value a, int bIndex, Value b) {
        if (a.kind() == b.kind()) {
            if (a.timestampKind() != b.timestampKind()) {
                return compareNumbers(aIndex, a, bIndex, b) == 0;
            }
            return ValueComparator.compare(a, b) == 0
                    || (a.kind() == Kind.TEXT && compareInstants(aIndex, a, bIndex, b) == 0);
        }
        return !a.isNull() && !b.isNull() && compareConverted(aIndex, a, bIndex, b) == 0;
    }

    /** Rejects values of incomparable kinds; otherwise {@code amount > 100} would be true for "N/A". */
    int compare(int aIndex, Value a, int bIndex, Value b) {
        if (a.kind() == Kind.NUMBER && b.kind() == Kind.NUMBER) {
            return compareNumbers(aIndex, a, bIndex, b);
        }
        int comparison = compareConverted(aIndex, a, bIndex, b);
        if (comparison != INCOMPARABLE) {
            return comparison;
        }
        if (a.kind() == Kind.TEXT && b.kind() == Kind.TEXT) {
            return ValueComparator.compare(a, b);
        }
        throw createIncomparableError(aIndex, a, bIndex, b);
    }

    /** Returns the instant of a timestamp or an epoch number, and null for any other value. */
    @Nullable
    Instant convertToInstant(int index, Value value) {
        TimeOperand operand = timeOperands[index];
        if (operand == null) {
            return null;
        }
        Instant instant = operand.parseText(value);
        return instant != null ? instant : operand.convertEpoch(value);
    }

    /** Returns true for timestamp text, and for a number that a schema or a function declares to be a time. */
    boolean isTime(int index, Value value) {
        TimeOperand operand = timeOperands[index];
        return value.timestampKind() != Value.TimestampKind.NONE
                || (operand != null && operand.parseText(value) != null);
    }

    /** A number that is compared with a declared time is a time too, and may have another unit. */
    private int compareNumbers(int aIndex, Value a, int bIndex, Value b) {
        if (a.timestampKind() != b.timestampKind()) {
            TimeOperand first = timeOperands[aIndex];
            TimeOperand second = timeOperands[bIndex];
            long x = first == null ? TimeOperand.NOT_A_TIME : first.convertToMillis(a);
            long y = second == null ? TimeOperand.NOT_A_TIME : second.convertToMillis(b);
            if (x != TimeOperand.NOT_A_TIME && y != TimeOperand.NOT_A_TIME) {
                return Long.compare(x, y);
            }
        }
        return Numbers.compare(a, b);
    }

    /** Returns {@link #INCOMPARABLE} unless one value is a timestamp, and the other is one too or an epoch number. */
    private int compareInstants(int aIndex, Value a, int bIndex, Value b) {
        TimeOperand first = timeOperands[aIndex];
        TimeOperand second = timeOperands[bIndex];
        if (first == null || second == null) {
            return INCOMPARABLE;
        }
        Instant x = first.parseText(a);
        Instant y = second.parseText(b);
        // Like an event time, an epoch number has millisecond precision, so that _time equals its own time field.
        if (x == null && y != null) {
            x = first.convertEpoch(a);
            y = y.truncatedTo(ChronoUnit.MILLIS);
        } else if (x != null && y == null) {
            x = x.truncatedTo(ChronoUnit.MILLIS);
            y = second.convertEpoch(b);
        }
        return x == null || y == null ? INCOMPARABLE : Integer.signum(x.compareTo(y));
    }

    private int compareBooleans(int aIndex, Value a, int bIndex, Value b) {
        if (!Casts.coerceToBoolean(a, left) || !Casts.coerceToBoolean(b, right)) {
            throw createIncomparableError(aIndex, a, bIndex, b);
        }
        return Boolean.compare(left.isTrue(), right.isTrue());
    }

    private int compareConverted(int aIndex, Value a, int bIndex, Value b) {
        if (a.kind() == Kind.BOOLEAN || b.kind() == Kind.BOOLEAN) {
            return compareBooleans(aIndex, a, bIndex, b);
        }
        // Text in a time.format such as ddMMyyyy is also numeric, but is not in numeric order.
        if (syntax.format() != null && a.kind() == Kind.TEXT && b.kind() == Kind.TEXT) {
            int comparison = compareInstants(aIndex, a, bIndex, b);
            if (comparison != INCOMPARABLE) {
                return comparison;
            }
        }
        return Numbers.coerce(a, left) && Numbers.coerce(b, right)
                ? compareNumbers(aIndex, left, bIndex, right)
                : compareInstants(aIndex, a, bIndex, b);
    }

    /** Reports the operand that failed to convert, but never a constant, which may hold a secret. */
    private RejectedException createIncomparableError(int aIndex, Value a, int bIndex, Value b) {
        boolean firstIsValid = a.kind() == Kind.BOOLEAN || (a.kind() == Kind.NUMBER && b.kind() != Kind.BOOLEAN);
        return operands[aIndex].isConstant() || (!operands[bIndex].isConstant() && firstIsValid)
                ? operands[bIndex].createTypeError(b, "comparable with " + describeKind(a))
                : operands[aIndex].createTypeError(a, "comparable with " + describeKind(b));
    }

    private static String describeKind(Value value) {
        return switch (value.kind()) {
            case NUMBER -> "a number";
            case BOOLEAN -> "true or false";
            case JSON -> "an object or an array";
            case TEXT, NULL -> "text";
        };
    }
}
