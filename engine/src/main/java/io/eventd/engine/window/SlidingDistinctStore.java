package io.eventd.engine.window;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.value.Value;
import io.eventd.core.window.WindowAssigner;
import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.state.CachedTableRegistry;
import io.eventd.engine.state.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The distinct values of sliding windows. A value's entry lists the ranges of windows that already count it, so a new
 * occurrence adds 1 to exactly the other windows of its slice.
 *
 * <p>The window indexes are divided into blocks about as wide as a slice. Each block has its own table, which is
 * dropped whole when the block's last window expires, so values need no timers.
 */
final class SlidingDistinctStore implements DistinctValueStore {
    private final CachedTableRegistry tables;
    private final AggregateHashTable reusableTable;

    /** Determines the state keys of the tables, so its formula must never change. */
    private final long windowsPerBlock;

    SlidingDistinctStore(CompiledMetric metric, CachedTableRegistry tables) {
        this.tables = tables;
        reusableTable = new AggregateHashTable(metric);
        WindowAssigner assigner = WindowAssigner.of(metric.metric().window());
        windowsPerBlock = Math.max(1, assigner.findLastWindowIndex(0) - assigner.findFirstWindowIndex(0) + 1);
    }

    /** Returns the approximate number of windows of one slice. */
    long getWindowsPerBlock() {
        return windowsPerBlock;
    }

    @Override
    public void moveValuesToState(
            int keyGroup, Slice slice, AggregateHashTable groups, SlicePartials subslicePartials) {
        Consumer<DistinctValueBatch> batchConsumer = batch -> {
            WindowRangeCounts counts = new WindowRangeCounts(slice);
            listBlocks(slice).forEach(block -> insertValues(keyGroup, block, slice, batch, counts));
            counts.forEachCount((counterIndex, windows, count, sum) -> {
                if (windows.equals(slice)) {
                    batch.addTotals(counterIndex, count, sum);
                } else {
                    writeCountEntry(
                            groups.getGroupKey(batch.getGroupIndex(counterIndex)),
                            batch.getAccumulatorIndex(counterIndex),
                            count,
                            sum,
                            subslicePartials.getBuffer(windows));
                }
            });
        };
        new DistinctValueBatch(groups, batchConsumer).drainValuesByAccumulator();
    }

    @Override
    public long getStoredBytes(int keyGroup, Slice slice) {
        return listBlocks(slice).stream()
                .mapToLong(block -> tables.getStoredBytes(keyGroup, block))
                .sum();
    }

    @Override
    public void dropWindowsBefore(long windowIndex) {
        tables.dropTablesBefore(windowIndex);
    }

    private List<Slice> listBlocks(Slice slice) {
        List<Slice> blocks = new ArrayList<>(2);
        for (long firstWindow = Math.floorDiv(slice.firstWindow(), windowsPerBlock) * windowsPerBlock;
                firstWindow <= slice.lastWindow();
                firstWindow += windowsPerBlock) {
            blocks.add(new Slice(firstWindow, firstWindow + windowsPerBlock - 1));
        }
        return blocks;
    }

    private void insertValues(
            int keyGroup, Slice block, Slice slice, DistinctValueBatch batch, WindowRangeCounts counts) {
        long origin = block.firstWindow();
        long start = Math.max(slice.firstWindow(), origin);
        long end = Math.min(slice.lastWindow(), block.lastWindow()) + 1;
        tables.updateEntries(keyGroup, block, batch.keys(), (keyIndex, oldRanges, newRanges) -> {
            counts.selectValue(batch.getCounterIndex(keyIndex), batch.findSummand(keyIndex));
            addRange(origin, oldRanges, start, end, newRanges, counts);
            return true;
        });
    }

    /**
     * Writes the union of {@code oldRanges} and the windows from {@code start} to {@code end} (exclusive), and
     * adds the selected value of {@code counts} in the windows that {@code oldRanges} lacks. Stored ranges are sorted, disjoint and
     * relative to {@code origin}.
     */
    private static void addRange(
            long origin,
            @Nullable ByteReader oldRanges,
            long start,
            long end,
            ByteWriter newRanges,
            WindowRangeCounts counts) {
        long unionStart = start;
        long unionEnd = end;
        long uncountedStart = start;
        while (oldRanges != null && oldRanges.hasRemaining()) {
            long oldStart = origin + oldRanges.readUnsigned();
            long oldEnd = origin + oldRanges.readUnsigned();
            if (oldEnd < start) {
                writeRange(oldStart - origin, oldEnd - origin, newRanges);
            } else if (oldStart <= end) {
                counts.incrementRange(uncountedStart, oldStart);
                uncountedStart = oldEnd;
                unionStart = Math.min(unionStart, oldStart);
                unionEnd = Math.max(unionEnd, oldEnd);
            } else {
                // Writes one range behind, so that the union precedes the later ranges.
                writeRange(unionStart - origin, unionEnd - origin, newRanges);
                unionStart = oldStart;
                unionEnd = oldEnd;
            }
        }
        counts.incrementRange(uncountedStart, end);
        writeRange(unionStart - origin, unionEnd - origin, newRanges);
    }

    private static void writeRange(long start, long end, ByteWriter out) {
        out.writeUnsigned(start);
        out.writeUnsigned(end);
    }

    /** Writes a partial aggregate that has no events, and only adds to the totals of one distinct accumulator. */
    private void writeCountEntry(
            ByteReader groupKey, int accumulatorIndex, long count, @Nullable Value sum, ByteWriter out) {
        int groupIndex = reusableTable.clear().findOrAddGroup(groupKey);
        reusableTable.getDistinctAccumulators().get(accumulatorIndex).addExternalTotals(groupIndex, count, sum);
        reusableTable.writeEntry(groupIndex, out);
    }
}
