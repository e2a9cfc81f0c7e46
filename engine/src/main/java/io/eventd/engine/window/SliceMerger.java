package io.eventd.engine.window;

import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.state.EntryCodec;
import io.eventd.engine.state.Slice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.LongPredicate;
import java.util.function.ObjLongConsumer;

/**
 * Merges slices into windows by divide and conquer. It halves the range of windows recursively, and merges each slice
 * at the first level at which it spans the whole range, so that adjacent sliding windows share the work on their common
 * slices.
 */
final class SliceMerger {
    private static final byte[] NO_ENTRIES = {};

    private final AggregateHashTable table;
    private final BiConsumer<Slice, EntryCodec.Visitor> sliceReader;
    private final LongPredicate windowFilter;
    private final ObjLongConsumer<AggregateHashTable> windowConsumer;

    /**
     * @param windowFilter tests the first window of each range, in window order; false skips the range
     * @param windowConsumer receives the groups and the index of each window, in window order, and may modify the table
     */
    SliceMerger(
            AggregateHashTable table,
            BiConsumer<Slice, EntryCodec.Visitor> sliceReader,
            LongPredicate windowFilter,
            ObjLongConsumer<AggregateHashTable> windowConsumer) {
        this.table = table;
        this.sliceReader = sliceReader;
        this.windowFilter = windowFilter;
        this.windowConsumer = windowConsumer;
    }

    /** Partitions {@code slices} into runs, such that no window has slices in two runs. */
    static List<List<Slice>> splitIntoRuns(List<Slice> slices) {
        List<List<Slice>> runs = new ArrayList<>();
        long lastWindow = Long.MIN_VALUE;
        for (Slice slice : slices.stream()
                .sorted(Comparator.comparingLong(Slice::firstWindow))
                .toList()) {
            if (slice.firstWindow() > lastWindow) {
                runs.add(new ArrayList<>());
            }
            runs.getLast().add(slice);
            lastWindow = Math.max(lastWindow, slice.lastWindow());
        }
        return runs;
    }

    /**
     * Returns the windows of {@code run} within {@code limits}. The range is empty if its first index exceeds its last.
     */
    static Slice findWindowsOfRun(List<Slice> run, Slice limits) {
        long lastWindow = run.stream().mapToLong(Slice::lastWindow).max().orElseThrow();
        return new Slice(
                Math.max(run.getFirst().firstWindow(), limits.firstWindow()),
                Math.min(lastWindow, limits.lastWindow()));
    }

    void mergeWindows(Slice windows, List<Slice> slices) {
        if (windows.firstWindow() <= windows.lastWindow()) {
            mergeWindows(windows, slices, NO_ENTRIES);
        }
    }

    private void mergeWindows(Slice windows, List<Slice> slices, byte[] sharedEntries) {
        if (!windowFilter.test(windows.firstWindow())) {
            return;
        }
        EntryCodec.forEachEntry(sharedEntries, table.clear()::merge);
        List<Slice> remainingSlices = new ArrayList<>();
        boolean mergedAnySlice = false;
        for (Slice slice : slices) {
            if (slice.contains(windows)) {
                sliceReader.accept(slice, table::merge);
                mergedAnySlice = true;
            } else if (slice.overlaps(windows)) {
                remainingSlices.add(slice);
            }
        }
        if (windows.firstWindow() == windows.lastWindow()) {
            windowConsumer.accept(table, windows.firstWindow());
            return;
        }
        byte[] entriesForBothHalves = mergedAnySlice ? table.serializeEntries() : sharedEntries;
        long middle = windows.firstWindow() + (windows.lastWindow() - windows.firstWindow()) / 2;
        mergeWindows(new Slice(windows.firstWindow(), middle), remainingSlices, entriesForBothHalves);
        mergeWindows(new Slice(middle + 1, windows.lastWindow()), remainingSlices, entriesForBothHalves);
    }
}
