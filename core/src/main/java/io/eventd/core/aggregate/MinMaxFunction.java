package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Horizon;
import io.eventd.core.event.Event;
import io.eventd.core.time.TimestampSyntax;
import io.eventd.core.value.Value;
import java.util.Comparator;

/** {@code min(x)} and {@code max(x)}, by {@link ValueOrder}. */
record MinMaxFunction(ExtremumKind kind, ValueOrder order) implements AggregateFunction {
    static MinMaxFunction of(ExtremumKind kind, TimestampSyntax syntax) {
        return new MinMaxFunction(kind, new ValueOrder(syntax));
    }

    static Accumulators createAccumulators(ExtremumKind kind, Comparator<Value> order) {
        return new SingleValueAccumulators() {
            @Override
            void accumulate(ValueColumn column, int group, Value value) {
                column.updateExtremum(group, value, kind, order);
            }
        };
    }

    @Override
    public boolean validateArguments(Value[] arguments) {
        return order.coerceResult(arguments[0], arguments[0])
                || AggregateArgumentChecks.checkComparable(kind == ExtremumKind.MIN ? "min" : "max", arguments[0]);
    }

    @Override
    public Accumulators createAccumulators() {
        return createAccumulators(kind, order::compare);
    }

    @Override
    public Accumulators createRetractableAccumulators() {
        Value sortKey = new Value();
        return new CountedExtremumAccumulators(kind) {
            @Override
            void writeElement(Value[] arguments, Event event, ByteWriter out) {
                // Any other value is its own sort key.
                if (arguments[0].kind() == Value.Kind.TEXT) {
                    codec.write(order.computeSortKey(arguments[0], sortKey), out);
                }
                codec.writeLastValue(arguments[0], out);
            }
        };
    }

    @Override
    public Accumulators createTrailingAccumulators(Horizon horizon) {
        return new SuffixAccumulators(this::createAccumulators, horizon);
    }

    @Override
    public long maxResultBytes() {
        return AggregateArgumentChecks.MAX_RETAINED_JSON_BYTES;
    }
}
