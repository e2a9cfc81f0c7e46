package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.value.Value;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Counts distinct values. Of the accumulators that share their sets, the one with bit 0 owns and serializes them. */
class ExactDistinctAccumulators implements DistinctAccumulators {
    private final Count.CountAccumulators externalCounts = new Count.CountAccumulators();
    private DistinctValueSets sets = new DistinctValueSets();
    private int bitIndex;
    private boolean isShared;

    @Override
    public void shareValuesWith(DistinctAccumulators previous) {
        if (previous instanceof ExactDistinctAccumulators other && other.bitIndex + 1 < MAX_SHARING_CALLS) {
            other.isShared = true;
            sets = other.sets;
            bitIndex = other.bitIndex + 1;
        }
    }

    @Override
    public int getBitIndex() {
        return bitIndex;
    }

    @Override
    public void ensureCapacity(int capacity) {
        externalCounts.ensureCapacity(capacity);
        if (ownsSets()) {
            sets.ensureCapacity(capacity);
        }
    }

    @Override
    public void add(int group, Value[] arguments, Event event) {
        sets.addValue(group, arguments, 1 << bitIndex);
    }

    @Override
    public void merge(int group, ByteReader in) {
        externalCounts.merge(group, in);
        sets.mergeSet(group, in, 1 << bitIndex);
    }

    @Override
    public void write(int group, ByteWriter out) {
        externalCounts.write(group, out);
        if (ownsSets()) {
            sets.writeSet(group, isShared, out);
        } else {
            // The size of an empty set.
            out.writeUnsigned(0);
        }
    }

    @Override
    public void getResult(int group, Value out) {
        out.setLong(externalCounts.getCount(group) + sets.countValues(group, 1 << bitIndex));
    }

    @Override
    public void clear(int groupCount) {
        externalCounts.clear(groupCount);
        if (ownsSets()) {
            sets.clear(groupCount);
        }
    }

    @Override
    public long estimateExtraBytes() {
        return ownsSets() ? sets.estimateHeapBytes() : 0;
    }

    @Override
    public void drainDistinctValues(DistinctValueConsumer consumer) {
        if (ownsSets()) {
            sets.drainValues(consumer);
        }
    }

    @Override
    public void addExternalTotals(int group, long count, @Nullable Value sum) {
        externalCounts.add(group, count);
    }

    /** Passes each value of the group that has not been drained. */
    final <T> void forEachValue(int group, T context, BiConsumer<ByteReader, T> consumer) {
        sets.forEachValue(group, 1 << bitIndex, context, consumer);
    }

    private boolean ownsSets() {
        return bitIndex == 0;
    }
}
