package io.eventd.core.expression;

import io.eventd.core.aggregate.ValueOrder;
import io.eventd.core.event.Event;
import io.eventd.core.value.Value;
import io.eventd.core.value.Value.Kind;
import java.time.Instant;

/**
 * {@code greatest} and {@code least}. They have the order of {@code max} and {@code min}, but see all their values at
 * once, so they can convert them as a comparison does: to booleans beside a boolean, and to instants beside a time.
 */
final class ExtremumEvaluator implements ExpressionEvaluator {
    private final int sign;
    private final CompiledExpression[] operands;
    private final OperandComparator comparator;
    private final ValueOrder order;
    private final Value[] values;
    private final Value instantText = new Value();
    private final Value out;

    /** @param sign 1 for {@code greatest}, or -1 for {@code least} */
    ExtremumEvaluator(int sign, FunctionCallContext call) {
        this.sign = sign;
        operands = call.toOperandArray();
        comparator = new OperandComparator(call);
        order = new ValueOrder(comparator.syntax());
        values = new Value[operands.length];
        out = call.out();
    }

    @Override
    public Value evaluate(Event event) {
        boolean hasBoolean = false;
        boolean hasTime = false;
        for (int index = 0; index < operands.length; index++) {
            values[index] = operands[index].evaluate(event);
            hasBoolean |= values[index].kind() == Kind.BOOLEAN;
            hasTime = hasTime || comparator.isTime(index, values[index]);
        }
        int selectedIndex = 0;
        for (int index = 0; index < operands.length; index++) {
            if (hasBoolean) {
                values[index] = operands[index].convertToBoolean(values[index]);
            }
            if (index > 0 && shouldReplace(index, selectedIndex, hasTime)) {
                selectedIndex = index;
            }
        }
        Value selected = values[selectedIndex];
        return order.coerceResult(selected, out) ? out : selected;
    }

    private boolean shouldReplace(int candidateIndex, int selectedIndex, boolean hasTime) {
        Value candidate = values[candidateIndex];
        Value selected = values[selectedIndex];
        if (candidate.isNull() || selected.isNull()) {
            return selected.isNull();
        }
        int comparison = hasTime ? compareAsTimes(candidateIndex, selectedIndex) : 0;
        return sign * (comparison != 0 ? comparison : order.compare(candidate, selected)) > 0;
    }

    /** An epoch number sorts as a timestamp against every other value, which keeps the order transitive. */
    private int compareAsTimes(int aIndex, int bIndex) {
        Instant a = comparator.convertToInstant(aIndex, values[aIndex]);
        Instant b = comparator.convertToInstant(bIndex, values[bIndex]);
        if (a != null && b != null) {
            return Integer.signum(a.compareTo(b));
        }
        return order.compareSortKeys(
                a == null ? values[aIndex] : instantText.setText(a.toString()),
                b == null ? values[bIndex] : instantText.setText(b.toString()));
    }
}
