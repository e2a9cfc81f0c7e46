package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import org.jspecify.annotations.Nullable;

/** Sums distinct numbers. An owner that drains the values must add back their sum as well as their count. */
public final class DistinctSumAccumulators extends ExactDistinctAccumulators {
    private final ValueColumn externalSums = new ValueColumn();
    private final Value summand = new Value();

    DistinctSumAccumulators() {}

    /** Sets and returns {@code out}, given the bytes of a drained value. Does not advance {@code value}. */
    public static Value decodeNumber(ByteReader value, Value out) {
        if (!Numbers.parse(value.array(), value.position(), value.remaining(), out)) {
            throw new IllegalStateException("Corrupt state: a value of sum(distinct) is not a number.");
        }
        return out;
    }

    @Override
    public void addExternalTotals(int group, long count, @Nullable Value sum) {
        super.addExternalTotals(group, count, sum);
        if (sum != null) {
            externalSums.add(group, sum);
        }
    }

    @Override
    public void ensureCapacity(int capacity) {
        super.ensureCapacity(capacity);
        externalSums.ensureCapacity(capacity);
    }

    @Override
    public void merge(int group, ByteReader in) {
        super.merge(group, in);
        externalSums.add(group, summand.read(in));
    }

    @Override
    public void write(int group, ByteWriter out) {
        super.write(group, out);
        externalSums.write(group, out);
    }

    @Override
    public void getResult(int group, Value out) {
        super.getResult(group, out);
        if (out.unscaled() == 0) {
            out.setNull();
            return;
        }
        if (externalSums.get(group, out).isNull()) {
            out.setLong(0);
        }
        forEachValue(group, out, (value, sum) -> Numbers.add(sum, decodeNumber(value, summand), sum));
    }

    @Override
    public void clear(int groupCount) {
        super.clear(groupCount);
        externalSums.clear(groupCount);
    }

    @Override
    public long estimateExtraBytes() {
        return super.estimateExtraBytes() + externalSums.estimateExtraBytes();
    }
}
