package io.eventd.bench.baseline;

/** The partial aggregate of a group. Amounts are integer cents, the fastest exact representation. */
public final class BaselineAccumulator {
    public String group = "";
    public long count;
    public long cents;
    public long latencyMillis;

    static BaselineAccumulator of(String group, long count, long cents, long latencyMillis) {
        BaselineAccumulator accumulator = new BaselineAccumulator();
        accumulator.group = group;
        accumulator.count = count;
        accumulator.cents = cents;
        accumulator.latencyMillis = latencyMillis;
        return accumulator;
    }

    BaselineAccumulator add(BaselineAccumulator other) {
        count += other.count;
        cents += other.cents;
        latencyMillis += other.latencyMillis;
        return this;
    }
}
