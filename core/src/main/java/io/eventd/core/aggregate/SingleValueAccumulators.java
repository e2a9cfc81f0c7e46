package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.value.Value;

/**
 * Accumulators with one value per group, where adding an argument and merging an accumulator are the same operation.
 */
abstract class SingleValueAccumulators implements Accumulators {
    final ValueColumn values = new ValueColumn();
    private final Value merged = new Value();

    abstract void accumulate(ValueColumn column, int group, Value value);

    /** Maps an argument and its row's weight to the value that is accumulated. */
    Value mapArgument(Value argument, int weight) {
        return argument;
    }

    @Override
    public final void ensureCapacity(int capacity) {
        values.ensureCapacity(capacity);
    }

    @Override
    public final void add(int group, Value[] arguments, Event event) {
        accumulate(values, group, mapArgument(arguments[0], event.weight));
    }

    @Override
    public final void merge(int group, ByteReader in) {
        accumulate(values, group, merged.read(in));
    }

    @Override
    public final void write(int group, ByteWriter out) {
        values.write(group, out);
    }

    @Override
    public final void getResult(int group, Value out) {
        values.get(group, out);
    }

    @Override
    public final void clear(int groupCount) {
        values.clear(groupCount);
    }

    @Override
    public final long estimateExtraBytes() {
        return values.estimateExtraBytes();
    }
}
