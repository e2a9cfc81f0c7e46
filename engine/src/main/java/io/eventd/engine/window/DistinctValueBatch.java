package io.eventd.engine.window;

import io.eventd.core.aggregate.DistinctAccumulators;
import io.eventd.core.aggregate.DistinctSumAccumulators;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.engine.metric.AggregateHashTable;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Collects distinct values as state keys, and passes them on in batches of bounded size. A key consists of the group
 * key, the index of a distinct accumulator, and the value. Bit {@code i} of its mask stands for the accumulator {@code i}
 * indexes later.
 */
final class DistinctValueBatch {
    private static final long MAX_HEAP_BYTES = 48 << 20;

    private final AggregateHashTable groups;
    private final List<DistinctAccumulators> accumulators;
    private final Consumer<DistinctValueBatch> consumer;
    private final BytesDictionary keys = new BytesDictionary();
    private final ByteReader groupKey = new ByteReader();
    private final ByteReader keyView = new ByteReader();
    private final Value summand = new Value();
    private final ByteWriter keyBuffer = new ByteWriter();
    private int[] counterIndexes = new int[16];
    private int[] masks = new int[16];

    DistinctValueBatch(AggregateHashTable groups, Consumer<DistinctValueBatch> consumer) {
        this.groups = groups;
        this.consumer = consumer;
        accumulators = groups.getDistinctAccumulators();
    }

    /** Removes all values from the accumulators, and passes them to the consumer. */
    void drainValues() {
        for (int index = 0; index < accumulators.size(); index++) {
            int firstIndex = index;
            accumulators
                    .get(index)
                    .drainDistinctValues((groupIndex, value, mask) -> addKey(groupIndex, firstIndex, value, mask));
        }
        flush();
    }

    /** Like {@link #drainValues}, but a shared value has a key for each accumulator, so that every mask is 1. */
    void drainValuesByAccumulator() {
        for (int index = 0; index < accumulators.size(); index++) {
            int firstIndex = index;
            accumulators.get(index).drainDistinctValues((groupIndex, value, mask) -> {
                for (int bits = mask; bits != 0; bits &= bits - 1) {
                    addKey(groupIndex, firstIndex + Integer.numberOfTrailingZeros(bits), value, 1);
                }
            });
        }
        flush();
    }

    /** Consumes a key that was read from state, and adds it under the first accumulator that shares its value. */
    void addStoredKey(ByteReader key, int mask) {
        int groupIndex = groups.findOrAddGroup(key.readBlock(groupKey));
        int accumulatorIndex = key.readSize();
        int bitIndex = accumulators.get(accumulatorIndex).getBitIndex();
        addKey(groupIndex, accumulatorIndex - bitIndex, key, mask << bitIndex);
    }

    void flush() {
        if (keys.size() > 0) {
            consumer.accept(this);
            keys.clear();
        }
    }

    BytesDictionary keys() {
        return keys;
    }

    int getMask(int keyIndex) {
        return masks[keyIndex];
    }

    /** Returns the index of the key's counter, which is one distinct accumulator of one group. */
    int getCounterIndex(int keyIndex) {
        return counterIndexes[keyIndex];
    }

    int getGroupIndex(int counterIndex) {
        return counterIndex / accumulators.size();
    }

    int getAccumulatorIndex(int counterIndex) {
        return counterIndex % accumulators.size();
    }

    /** Returns the key's number, valid until the next call, or null unless its counter is a {@code sum(distinct)}. */
    @Nullable
    Value findSummand(int keyIndex) {
        if (!(accumulators.get(getAccumulatorIndex(counterIndexes[keyIndex])) instanceof DistinctSumAccumulators)) {
            return null;
        }
        keys.viewKey(keyIndex, keyView).readBlock(groupKey);
        keyView.readSize();
        return DistinctSumAccumulators.decodeNumber(keyView, summand);
    }

    /** Adds the key's value to the counters in {@code mask} if {@code sign} is 1, and subtracts it if {@code sign} is -1. */
    void addValue(int keyIndex, int mask, int sign) {
        if (mask == 0 || sign == 0) {
            return;
        }
        Value number = findSummand(keyIndex);
        Value signedNumber = number == null || sign > 0 ? number : Numbers.negate(number, number);
        for (int bits = mask; bits != 0; bits &= bits - 1) {
            addTotals(counterIndexes[keyIndex] + Integer.numberOfTrailingZeros(bits), sign, signedNumber);
        }
    }

    void addTotals(int counterIndex, long count, @Nullable Value sum) {
        accumulators.get(getAccumulatorIndex(counterIndex)).addExternalTotals(getGroupIndex(counterIndex), count, sum);
    }

    private void addKey(int groupIndex, int accumulatorIndex, ByteReader value, int mask) {
        groups.keys().writeBlock(groupIndex, keyBuffer.clear());
        keyBuffer.writeUnsigned(accumulatorIndex);
        keyBuffer.write(value);
        int previousKeyCount = keys.size();
        int keyIndex = keys.add(keyBuffer);
        if (keyIndex == counterIndexes.length) {
            counterIndexes = Arrays.copyOf(counterIndexes, keyIndex * 2);
            masks = Arrays.copyOf(masks, keyIndex * 2);
        }
        counterIndexes[keyIndex] = groupIndex * accumulators.size() + accumulatorIndex;
        masks[keyIndex] = keyIndex < previousKeyCount ? masks[keyIndex] | mask : mask;
        if (keys.estimateHeapBytes() > MAX_HEAP_BYTES) {
            flush();
        }
    }
}
