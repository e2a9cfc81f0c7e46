package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;

/**
 * Exact {@code count(distinct x)} and {@code count(distinct x, y)}, which ignores an event if any argument is null.
 * Values are compared like group keys: 7, 7.0 and "7" are equal.
 */
final class CountDistinct implements AggregateFunction {
    /** Each argument but the last has a length prefix, so that different tuples have different keys. */
    static void writeTuple(Value[] arguments, ByteWriter argumentBuffer, ByteWriter out) {
        int lastIndex = arguments.length - 1;
        for (int index = 0; index < lastIndex; index++) {
            ValueText.write(arguments[index], argumentBuffer.clear());
            out.writeBlock(argumentBuffer);
        }
        ValueText.write(arguments[lastIndex], out);
    }

    @Override
    public boolean validateArguments(Value[] arguments) {
        for (Value argument : arguments) {
            if (argument.isNull()) {
                return false;
            }
        }
        for (Value argument : arguments) {
            AggregateArgumentChecks.checkRetainable("count(distinct)", argument);
        }
        return true;
    }

    @Override
    public Accumulators createAccumulators() {
        return new ExactDistinctAccumulators();
    }

    @Override
    public Accumulators createRetractableAccumulators() {
        return CountedDistinctAccumulators.forCount();
    }

    @Override
    public long maxResultBytes() {
        return Count.MAX_JSON_BYTES;
    }
}
