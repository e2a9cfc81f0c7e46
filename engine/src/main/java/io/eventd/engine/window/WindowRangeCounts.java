package io.eventd.engine.window;

import io.eventd.core.value.Value;
import io.eventd.engine.state.Slice;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sums increments of many counters over ranges of one slice's windows. It returns the sums as counts for the whole
 * slice and for the nodes of a segment tree: ranges whose width is a power of two and divides their first index. There
 * are about two nodes for each window, whereas the number of arbitrary ranges is quadratic.
 */
final class WindowRangeCounts {
    private final Slice slice;
    private final int width;

    /**
     * Each element is a counter index in the upper 32 bits, then a window offset, then a bit that is 1 for the start of
     * a range and 0 for its end. Sorting therefore orders by counter and window.
     */
    private long[] boundaries = new long[16];

    private int boundaryCount;

    /** For the counters of {@code sum(distinct)}, the change of the sum at each different element of {@link #boundaries}. */
    private final Map<Long, BigDecimal> sumChanges = new HashMap<>();

    private final Value emittedSum = new Value();
    private int selectedCounterIndex;
    private @Nullable BigDecimal selectedSummand;

    interface CountConsumer {
        /** Receives one range of windows. {@code sum} is null if it is 0. */
        void accept(int counterIndex, Slice windows, long count, @Nullable Value sum);
    }

    /** The windows from {@code startOffset} to {@code endOffset} (exclusive), which all have these totals. */
    private record Segment(int startOffset, int endOffset, long count, BigDecimal sum) {}

    WindowRangeCounts(Slice slice) {
        this.slice = slice;
        width = Math.toIntExact(slice.lastWindow() - slice.firstWindow() + 1);
    }

    /** Sets the counter that {@link #incrementRange} increments, and the number, if any, that it adds to its sum. */
    void selectValue(int counterIndex, @Nullable Value summand) {
        selectedCounterIndex = counterIndex;
        selectedSummand = summand == null ? null : summand.number();
    }

    /** Adds the selected value in the windows from {@code start} to {@code end} (exclusive), if there are any. */
    void incrementRange(long start, long end) {
        if (start >= end) {
            return;
        }
        if (boundaryCount == boundaries.length) {
            boundaries = Arrays.copyOf(boundaries, boundaryCount * 2);
        }
        long startBoundary = (long) selectedCounterIndex << 32 | (start - slice.firstWindow()) << 1 | 1;
        long endBoundary = (long) selectedCounterIndex << 32 | (end - slice.firstWindow()) << 1;
        boundaries[boundaryCount++] = startBoundary;
        boundaries[boundaryCount++] = endBoundary;
        if (selectedSummand != null) {
            sumChanges.merge(startBoundary, selectedSummand, BigDecimal::add);
            sumChanges.merge(endBoundary, selectedSummand.negate(), BigDecimal::add);
        }
    }

    /** Passes counts of 0 or more and sums. Added over the ranges that contain a window, they are that window's totals. */
    void forEachCount(CountConsumer consumer) {
        Arrays.sort(boundaries, 0, boundaryCount);
        for (int from = 0, to = 0; from < boundaryCount; from = to) {
            int counterIndex = (int) (boundaries[from] >>> 32);
            while (to < boundaryCount && boundaries[to] >>> 32 == counterIndex) {
                to++;
            }
            List<Segment> segments = listSegments(from, to);
            Segment base = Collections.min(segments, Comparator.comparingLong(Segment::count));
            if (base.count() > 0) {
                consumer.accept(counterIndex, slice, base.count(), convertSum(base.sum()));
            }
            for (Segment segment : segments) {
                long count = segment.count() - base.count();
                Value sum = convertSum(segment.sum().subtract(base.sum()));
                if (count > 0 || sum != null) {
                    splitIntoNodes(segment, node -> consumer.accept(counterIndex, node, count, sum));
                }
            }
        }
    }

    private @Nullable Value convertSum(BigDecimal sum) {
        return sum.signum() == 0 ? null : emittedSum.setNumber(sum);
    }

    /** Divides the slice at one counter's boundaries. */
    private List<Segment> listSegments(int from, int to) {
        List<Segment> segments = new ArrayList<>();
        int startOffset = 0;
        long count = 0;
        BigDecimal sum = BigDecimal.ZERO;
        for (int index = from; index < to; index++) {
            int offset = (int) boundaries[index] >>> 1;
            if (offset > startOffset) {
                segments.add(new Segment(startOffset, offset, count, sum));
                startOffset = offset;
            }
            count += (boundaries[index] & 1) == 1 ? 1 : -1;
            if (!sumChanges.isEmpty() && (index == from || boundaries[index] != boundaries[index - 1])) {
                sum = sum.add(sumChanges.getOrDefault(boundaries[index], BigDecimal.ZERO));
            }
        }
        if (startOffset < width) {
            segments.add(new Segment(startOffset, width, 0, BigDecimal.ZERO));
        }
        return segments;
    }

    private void splitIntoNodes(Segment segment, Consumer<Slice> consumer) {
        long end = slice.firstWindow() + segment.endOffset();
        for (long start = slice.firstWindow() + segment.startOffset(), nodeWidth; start < end; start += nodeWidth) {
            // The lowest set bit of either operand is the greatest width that is aligned and fits.
            nodeWidth = Long.lowestOneBit(start | Long.highestOneBit(end - start));
            consumer.accept(new Slice(start, start + nodeWidth - 1));
        }
    }
}
