package io.eventd.engine.window;

import io.eventd.core.bytes.BytesDictionary;
import io.eventd.engine.emit.WindowDelta;
import io.eventd.engine.emit.WindowEmitter;
import io.eventd.engine.emit.WindowEmitter.Phase;
import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.state.EntryCodec;
import io.eventd.engine.state.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.ObjLongConsumer;

/** Computes one key group's share of a metric's windows from its stored slices: all groups, or the changed ones. */
final class WindowMerger {
    private final PaneStore paneStore;
    private final WindowEmitter emitter;
    private final AggregateHashTable table;
    private final WindowDelta delta;
    private long changedResultCount;

    WindowMerger(MetricContext context, PaneStore paneStore, WindowEmitter emitter) {
        this.paneStore = paneStore;
        this.emitter = emitter;
        delta = new WindowDelta(context.compiled());
        table = delta.table();
    }

    void mergeAllGroups(
            int keyGroup,
            Slice windows,
            LongPredicate windowFilter,
            ObjLongConsumer<AggregateHashTable> windowConsumer) {
        SliceMerger merger = new SliceMerger(
                table, (slice, visitor) -> paneStore.scanSlice(keyGroup, slice, visitor), windowFilter, windowConsumer);
        for (List<Slice> run : SliceMerger.splitIntoRuns(paneStore.findSlices(keyGroup, windows))) {
            merger.mergeWindows(SliceMerger.findWindowsOfRun(run, windows), run);
        }
    }

    /** Emits the live updates and corrections of the cursor's changed slices, and returns the number of groups read. */
    long emitChanges(int keyGroup, WindowCursor cursor, LongFunction<Phase> phaseByWindow) {
        changedResultCount = 0;
        for (List<Slice> run : SliceMerger.splitIntoRuns(List.copyOf(cursor.changedSlices))) {
            List<Long> windowsToEmitInFull = new ArrayList<>();
            ObjLongConsumer<AggregateHashTable> deltaConsumer = (groups, windowIndex) -> {
                changedResultCount += groups.size();
                if (!emitter.emitChangedGroups(keyGroup, windowIndex, phaseByWindow.apply(windowIndex), delta)) {
                    windowsToEmitInFull.add(windowIndex);
                }
            };
            if (paneStore.hasOneSlicePerWindow()) {
                applyWindowChanges(keyGroup, run.getFirst(), deltaConsumer);
            } else {
                Slice emittedWindows =
                        SliceMerger.findWindowsOfRun(run, new Slice(Long.MIN_VALUE, cursor.lastEmittedWindow));
                applyRunChanges(keyGroup, run, emittedWindows, deltaConsumer);
            }
            windowsToEmitInFull.forEach(
                    windowIndex -> emitInFull(keyGroup, windowIndex, phaseByWindow.apply(windowIndex)));
        }
        cursor.changedSlices.clear();
        return changedResultCount;
    }

    /** The window has only this slice, so one pass both stores its changed groups and computes them. */
    private void applyWindowChanges(int keyGroup, Slice window, ObjLongConsumer<AggregateHashTable> deltaConsumer) {
        table.clear();
        delta.reset();
        paneStore.applyLog(keyGroup, window, delta);
        deltaConsumer.accept(table, window.firstWindow());
    }

    /** Looks up the changed groups, merges the new partial aggregates into them, and stores those only afterwards. */
    private void applyRunChanges(
            int keyGroup, List<Slice> run, Slice emittedWindows, ObjLongConsumer<AggregateHashTable> deltaConsumer) {
        Map<Slice, byte[]> newPartials = paneStore.drainLogs(keyGroup, run);
        BytesDictionary changedKeys = new BytesDictionary();
        for (byte[] entries : newPartials.values()) {
            EntryCodec.forEachEntry(entries, (key, partial) -> changedKeys.add(key));
        }
        SliceMerger merger = new SliceMerger(
                table,
                (slice, visitor) -> paneStore.lookUpGroups(keyGroup, slice, changedKeys, visitor),
                anyWindowIndex -> true,
                (groups, windowIndex) -> {
                    delta.reset();
                    newPartials.forEach((slice, entries) -> {
                        if (slice.contains(Slice.of(windowIndex))) {
                            EntryCodec.forEachEntry(entries, delta::mergePartial);
                        }
                    });
                    deltaConsumer.accept(groups, windowIndex);
                });
        merger.mergeWindows(emittedWindows, paneStore.findSlices(keyGroup, emittedWindows));
        newPartials.forEach((slice, entries) -> paneStore.mergeIntoPages(keyGroup, slice, entries));
    }

    private void emitInFull(int keyGroup, long windowIndex, Phase phase) {
        mergeAllGroups(
                keyGroup,
                Slice.of(windowIndex),
                anyWindowIndex -> true,
                (groups, sameWindowIndex) -> emitter.emitAllGroups(keyGroup, windowIndex, phase.toFiring(), groups));
    }
}
