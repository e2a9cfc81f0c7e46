package io.eventd.bench.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collection;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** Repeated measurements of one quantity. Formats as the median and the range, to three significant digits. */
public final class SampleStatistics {
    public static final double MIB = 1 << 20;

    private final double[] sorted;

    private SampleStatistics(double[] sorted) {
        this.sorted = sorted;
    }

    public static <T> SampleStatistics of(Collection<T> runs, ToDoubleFunction<T> measurement) {
        return new SampleStatistics(
                runs.stream().mapToDouble(measurement).sorted().toArray());
    }

    public int count() {
        return sorted.length;
    }

    public double median() {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    /** Returns the nearest-rank quantile. */
    public double quantile(double fraction) {
        return sorted[Math.max(0, (int) Math.ceil(fraction * sorted.length) - 1)];
    }

    public static String formatRounded(double value) {
        BigDecimal rounded = new BigDecimal(value, new MathContext(3));
        return rounded.scale() > 0 ? rounded.toPlainString() : formatInteger(rounded.longValue());
    }

    public static String formatInteger(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    @Override
    public String toString() {
        String median = formatRounded(median());
        return sorted.length == 1
                ? median
                : median + " (" + formatRounded(quantile(0)) + "–" + formatRounded(quantile(1)) + ")";
    }
}
