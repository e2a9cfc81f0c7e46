package io.eventd.core.aggregate;

import io.eventd.core.Limits;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;

/** Argument validation for aggregate functions. Each check returns false for a null, which the call ignores. */
final class AggregateArgumentChecks {
    /** JSON escaping expands a byte of text to at most six. */
    static final long MAX_RETAINED_JSON_BYTES = 6L * Limits.MAX_VALUE_BYTES + 2;

    /** Bounds a sum of 2^63 numbers of the greatest magnitude and precision, or a quotient of such a sum. */
    static final long MAX_NUMBER_JSON_BYTES = 2L * Limits.MAX_NUMBER_DIGITS + 64;

    private AggregateArgumentChecks() {}

    /** Coerces the argument to a number. */
    static boolean checkNumber(String functionName, Value argument) {
        if (argument.isNull()) {
            return false;
        }
        if (argument.kind() != Value.Kind.NUMBER && !Numbers.coerce(argument)) {
            throw new RejectedException(
                    RejectionReason.BAD_VALUE,
                    functionName + " needs a number, and " + ValueText.describe(argument) + " is not one");
        }
        return true;
    }

    /** Checks the size of an argument that is stored in the accumulator. */
    static boolean checkRetainable(String functionName, Value argument) {
        boolean textual = argument.kind() == Value.Kind.TEXT || argument.kind() == Value.Kind.JSON;
        if (textual && argument.utf8().size() > Limits.MAX_VALUE_BYTES) {
            throw new RejectedException(
                    RejectionReason.TOO_LARGE,
                    functionName + " keeps values of up to " + Limits.MAX_VALUE_BYTES + " bytes, and this one has "
                            + argument.utf8().size());
        }
        return !argument.isNull();
    }

    /** Checks an argument that is compared and stored. */
    static boolean checkComparable(String functionName, Value argument) {
        if (argument.kind() == Value.Kind.JSON) {
            throw new RejectedException(
                    RejectionReason.BAD_VALUE,
                    functionName + " cannot order an object or an array, such as " + ValueText.describe(argument));
        }
        return checkRetainable(functionName, argument);
    }
}
