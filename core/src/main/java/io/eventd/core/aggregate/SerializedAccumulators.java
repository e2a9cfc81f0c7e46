package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.value.Value;

/** Accumulators that hold each group's state in serialized form, as one block. */
abstract class SerializedAccumulators implements Accumulators {
    final BytesColumn states = new BytesColumn();
    final EventPositionCodec positionCodec = new EventPositionCodec();
    private final ByteWriter singleEventState = new ByteWriter();
    private final ByteReader incoming = new ByteReader();
    private final ByteReader current = new ByteReader();

    /** Writes the state of a group that contains only this event. */
    abstract void serializeEvent(Value[] arguments, Event event, ByteWriter out);

    /** Merges a state into the group's state. Neither is empty. */
    abstract void mergeNonEmpty(int group, ByteReader state);

    /** Computes the result of a non-empty state. */
    abstract void readResult(ByteReader state, Value out);

    @Override
    public final void ensureCapacity(int capacity) {}

    @Override
    public final void add(int group, Value[] arguments, Event event) {
        serializeEvent(arguments, event, singleEventState.clear());
        mergeState(group, incoming.wrap(singleEventState.array(), 0, singleEventState.size()));
    }

    @Override
    public final void merge(int group, ByteReader in) {
        if (in.readBlock(incoming).hasRemaining()) {
            mergeState(group, incoming);
        }
    }

    @Override
    public final void write(int group, ByteWriter out) {
        states.view(group, current);
        out.writeBlock(current.array(), current.position(), current.remaining());
    }

    @Override
    public final void getResult(int group, Value out) {
        if (states.view(group, current).hasRemaining()) {
            readResult(current, out);
        } else {
            out.setNull();
        }
    }

    @Override
    public final void clear(int groupCount) {
        states.clear(groupCount);
    }

    @Override
    public final long estimateExtraBytes() {
        return states.estimateExtraBytes();
    }

    private void mergeState(int group, ByteReader state) {
        if (states.view(group, current).hasRemaining()) {
            mergeNonEmpty(group, state);
        } else {
            states.set(group, state.array(), state.position(), state.remaining());
        }
    }
}
