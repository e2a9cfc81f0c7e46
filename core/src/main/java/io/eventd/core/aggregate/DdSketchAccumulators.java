package io.eventd.core.aggregate;

import com.datadoghq.sketch.ddsketch.mapping.BitwiseLinearlyInterpolatedMapping;
import com.datadoghq.sketch.ddsketch.mapping.IndexMapping;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.value.Value;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.stream.IntStream;

/**
 * Counts numbers in the bins of a DDSketch, each less than 0.8% wide. Only non-empty bins are stored, and bins are
 * never collapsed; the digit limit bounds their number. The result is the total count.
 */
final class DdSketchAccumulators implements Accumulators {
    /** 128 bins per power of two. It computes no logarithm, so the bin of a number is the same on every machine. */
    private static final IndexMapping BIN_MAPPING = new BitwiseLinearlyInterpolatedMapping(7);

    /** Makes the bin index of any double positive, so that a key can carry the number's sign. */
    private static final int BIAS = 1 << 18;

    private static final double[] POWERS_OF_TEN = IntStream.rangeClosed(0, Value.MAX_COMPACT_SCALE)
            .mapToDouble(power -> BigDecimal.TEN.pow(power).doubleValue())
            .toArray();

    /** Each entry is a key and a count. */
    private final SortedLongArrays bins = new SortedLongArrays(2);

    @Override
    public void ensureCapacity(int capacity) {
        bins.ensureCapacity(capacity);
    }

    @Override
    public void add(int group, Value[] arguments, Event event) {
        Value value = arguments[0];
        double number = value.isCompact()
                ? value.unscaled() / POWERS_OF_TEN[value.scale()]
                : value.number().doubleValue();
        addToBin(group, (long) Math.signum(number) * (BIN_MAPPING.index(Math.abs(number)) + BIAS), event.weight);
    }

    @Override
    public void merge(int group, ByteReader in) {
        addBins(group, in, 1);
    }

    @Override
    public void subtract(int group, ByteReader in) {
        addBins(group, in, -1);
    }

    private void addBins(int group, ByteReader in, int sign) {
        long key = 0;
        for (int remaining = in.readSize(); remaining > 0; remaining--) {
            key += in.readSigned();
            addToBin(group, key, sign * in.readUnsigned());
        }
    }

    @Override
    public void write(int group, ByteWriter out) {
        // Retractions can empty a bin.
        bins.removeIfZero(group, 1);
        long[] entries = bins.getEntries(group);
        out.writeUnsigned(bins.size(group));
        for (int offset = 0; offset < bins.size(group) * 2; offset += 2) {
            out.writeSigned(entries[offset] - (offset == 0 ? 0 : entries[offset - 2]));
            out.writeUnsigned(entries[offset + 1]);
        }
    }

    @Override
    public void getResult(int group, Value out) {
        long total = 0;
        for (int offset = 0; offset < bins.size(group) * 2; offset += 2) {
            total += bins.getEntries(group)[offset + 1];
        }
        out.setLong(total);
    }

    @Override
    public void clear(int groupCount) {
        bins.clear(groupCount);
    }

    @Override
    public long estimateExtraBytes() {
        return bins.estimateExtraBytes();
    }

    /** Returns the decimal with the fewest digits in the bin that contains the 1-based rank. */
    BigDecimal estimateValueAtRank(int group, long rank) {
        long[] entries = bins.getEntries(group);
        int offset = 0;
        for (; rank > entries[offset + 1]; offset += 2) {
            rank -= entries[offset + 1];
        }
        if (entries[offset] == 0) {
            return BigDecimal.ZERO;
        }
        int index = (int) Math.abs(entries[offset]) - BIAS;
        BigDecimal lower = new BigDecimal(BIN_MAPPING.lowerBound(index));
        BigDecimal upper = new BigDecimal(BIN_MAPPING.upperBound(index));
        for (int digits = 1; ; digits++) {
            BigDecimal candidate = lower.round(new MathContext(digits, RoundingMode.CEILING));
            if (candidate.compareTo(upper) < 0) {
                return entries[offset] < 0 ? candidate.negate() : candidate;
            }
        }
    }

    private void addToBin(int group, long key, long count) {
        int offset = bins.findOrInsert(group, key);
        bins.getEntries(group)[offset + 1] += count;
    }
}
