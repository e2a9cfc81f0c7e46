package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.value.Value;

/** Accumulators composed of simpler ones, which are serialized in sequence. */
abstract class CompositeAccumulators implements Accumulators {
    private final Accumulators[] components;

    CompositeAccumulators(Accumulators... components) {
        this.components = components;
    }

    final Value getComponentResult(int componentIndex, int group, Value out) {
        components[componentIndex].getResult(group, out);
        return out;
    }

    @Override
    public final void ensureCapacity(int capacity) {
        for (Accumulators component : components) {
            component.ensureCapacity(capacity);
        }
    }

    @Override
    public final void add(int group, Value[] arguments, Event event) {
        for (Accumulators component : components) {
            component.add(group, arguments, event);
        }
    }

    @Override
    public final void merge(int group, ByteReader in) {
        for (Accumulators component : components) {
            component.merge(group, in);
        }
    }

    @Override
    public final void subtract(int group, ByteReader in) {
        for (Accumulators component : components) {
            component.subtract(group, in);
        }
    }

    @Override
    public final void write(int group, ByteWriter out) {
        for (Accumulators component : components) {
            component.write(group, out);
        }
    }

    @Override
    public final void clear(int groupCount) {
        for (Accumulators component : components) {
            component.clear(groupCount);
        }
    }

    @Override
    public final long estimateExtraBytes() {
        long bytes = 0;
        for (Accumulators component : components) {
            bytes += component.estimateExtraBytes();
        }
        return bytes;
    }
}
