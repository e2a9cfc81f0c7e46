package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.value.Value;
import java.util.Arrays;

/** {@code count(*)}, which has no argument, and {@code count(x)}. */
sealed class Count implements AggregateFunction {
    static final int MAX_JSON_BYTES = 20;

    @Override
    public boolean validateArguments(Value[] arguments) {
        return arguments.length == 0 || !arguments[0].isNull();
    }

    @Override
    public Accumulators createAccumulators() {
        return new CountAccumulators();
    }

    @Override
    public Accumulators createRetractableAccumulators() {
        return createAccumulators();
    }

    @Override
    public long maxResultBytes() {
        return MAX_JSON_BYTES;
    }

    /** {@code count_if(condition)}. */
    static final class CountIf extends Count {
        @Override
        public boolean validateArguments(Value[] arguments) {
            return arguments[0].isTrue();
        }
    }

    /** A partial count can be negative, and survives the unsigned encoding as its two's complement. */
    static class CountAccumulators implements Accumulators {
        private long[] counts = {};

        long getCount(int group) {
            return counts[group];
        }

        void add(int group, long count) {
            counts[group] += count;
        }

        @Override
        public void ensureCapacity(int capacity) {
            counts = Arrays.copyOf(counts, capacity);
        }

        @Override
        public void add(int group, Value[] arguments, Event event) {
            counts[group] += event.weight;
        }

        @Override
        public void merge(int group, ByteReader in) {
            counts[group] += in.readUnsigned();
        }

        @Override
        public void subtract(int group, ByteReader in) {
            counts[group] -= in.readUnsigned();
        }

        @Override
        public void write(int group, ByteWriter out) {
            out.writeUnsigned(counts[group]);
        }

        @Override
        public void getResult(int group, Value out) {
            out.setLong(counts[group]);
        }

        @Override
        public void clear(int groupCount) {
            Arrays.fill(counts, 0, groupCount, 0);
        }
    }
}
