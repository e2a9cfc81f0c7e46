package io.eventd.engine.window;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.window.GlobalWindowAssigner;
import io.eventd.core.window.WindowAssigner;
import io.eventd.engine.emit.WindowEmitter;
import io.eventd.engine.emit.WindowEmitter.Phase;
import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.metric.EventCountOffsets;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.output.Firing;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.StageState;
import io.eventd.engine.state.TableCachePool;
import java.util.Arrays;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Processes tumbling windows, sliding windows and running totals. It stores partial aggregates by slice, and merges the
 * slices of a window when it emits it. If more results close or change than one barrier may emit, the rest stay in state and
 * follow at later barriers, so the key groups may lag behind the watermark by different amounts.
 */
final class SlicingWindowProcessor implements WindowProcessor {
    private final MetricContext context;
    private final WindowAssigner windowAssigner;
    private final OpenWindowPolicy openWindowPolicy;
    private final WindowEmitter emitter;
    private final PaneStore paneStore;
    private final WindowMerger merger;
    private final long maxResultsPerBarrier;

    /** Indexed by key group; null for those of other subtasks. */
    private final WindowCursor[] cursors = new WindowCursor[CommitMarker.KEY_GROUP_COUNT];

    /** The first window that ends after the watermark. */
    private long firstOpenWindow;

    /** Selects the key group whose changes are emitted next. */
    private int nextKeyGroupIndex;

    /** True if the last barrier deferred the first output of a key group. */
    private boolean defersBackfilledKeyGroups;

    SlicingWindowProcessor(
            MetricContext context,
            StageContext stage,
            WindowCursorStore cursorStore,
            TableCachePool cachePool,
            EventCountOffsets offsets,
            WindowEmitter emitter,
            long watermark) {
        this.context = context;
        StageState stageState = stage.state();
        openWindowPolicy = new OpenWindowPolicy(context.metricVersion());
        this.emitter = emitter;
        maxResultsPerBarrier = stage.outputLimits().maxResultsPerMetric();
        windowAssigner = GlobalWindowAssigner.forWindow(context.metric().window());
        paneStore = new PaneStore(context, stageState, cachePool, offsets);
        merger = new WindowMerger(context, paneStore, emitter);
        firstOpenWindow = windowAssigner.findFirstWindowIndex(watermark);
        for (int keyGroup : context.keyGroups().listKeyGroups()) {
            cursors[keyGroup] =
                    cursorStore.restoreCursor(keyGroup, context.stateName(), () -> createInitialCursor(keyGroup));
        }
    }

    /**
     * For a new metric version, or for state format 2, under which every open window of a live metric was emitted. Such
     * windows keep receiving their changes, because emitting one in full again would repeat versions. A ranking needs
     * the same windows from all key groups, and its second phase drops repeated versions, so it starts anew.
     * A backfilled version has emitted nothing, not even its open windows.
     */
    private WindowCursor createInitialCursor(int keyGroup) {
        Metric metric = context.metric();
        long lastEmittedWindow = firstOpenWindow - 1;
        if (context.metricVersion().backfill() != null) {
            return new WindowCursor(firstOpenWindow, lastEmittedWindow);
        }
        if (metric.live() && !metric.window().overlaps()) {
            lastEmittedWindow = Long.MAX_VALUE;
        } else if (metric.live() && metric.top() == null) {
            for (Slice slice : paneStore.findSlices(keyGroup, new Slice(firstOpenWindow, Long.MAX_VALUE))) {
                lastEmittedWindow = Math.max(lastEmittedWindow, slice.lastWindow());
            }
        }
        return new WindowCursor(firstOpenWindow, lastEmittedWindow);
    }

    @Override
    public long getLastWindowEnd(long eventTime) {
        return windowAssigner.getWindowEnd(windowAssigner.findLastWindowIndex(eventTime));
    }

    @Override
    public void addPartials(int keyGroup, Slice slice, ByteReader partials) {
        if (!paneStore.hasCountedValues()) {
            addToSlice(keyGroup, slice, partials);
            return;
        }
        for (long windowIndex = slice.firstWindow(); windowIndex <= slice.lastWindow(); windowIndex++) {
            addToSlice(keyGroup, Slice.of(windowIndex), partials);
        }
    }

    private void addToSlice(int keyGroup, Slice slice, ByteReader partials) {
        // Nothing has been emitted for these windows, so the partial aggregates need not be read yet.
        if (slice.firstWindow() > cursors[keyGroup].lastEmittedWindow) {
            paneStore.appendPartials(keyGroup, slice, partials);
            return;
        }
        if (cursors[keyGroup].changedSlices.add(slice)) {
            paneStore.compactLog(keyGroup, slice);
        }
        paneStore.appendToLog(keyGroup, slice, partials);
    }

    @Override
    public void advanceWatermark(long watermark, long liveWatermark, long latenessCutoff) {
        firstOpenWindow = windowAssigner.findFirstWindowIndex(watermark);
        emitChangesWithinBudget();
        emitDueWindows(openWindowPolicy.findLastWindowToEmit(watermark, liveWatermark));
        long firstRetainedWindow = streamCursors()
                .mapToLong(WindowCursor::findFirstPendingWindow)
                .reduce(windowAssigner.findFirstWindowIndex(latenessCutoff), Math::min);
        paneStore.dropWindowsBefore(firstRetainedWindow);
        emitter.dropWindowsBefore(firstRetainedWindow);
    }

    @Override
    public OptionalLong findLaggingWatermark() {
        long firstUnclosedWindow =
                streamCursors().mapToLong(cursor -> cursor.firstOpenWindow).reduce(firstOpenWindow, Math::min);
        return firstUnclosedWindow < firstOpenWindow
                        || defersBackfilledKeyGroups
                        || streamCursors().anyMatch(cursor -> !cursor.changedSlices.isEmpty())
                ? OptionalLong.of(windowAssigner.getWindowEnd(firstUnclosedWindow) - 1)
                : OptionalLong.empty();
    }

    private Stream<WindowCursor> streamCursors() {
        return Arrays.stream(context.keyGroups().listKeyGroups()).mapToObj(keyGroup -> cursors[keyGroup]);
    }

    /**
     * Emits the changes of one key group after another, and resumes at the next barrier if the budget runs out. Rankings
     * and running totals are exempt: a ranking needs all key groups, and a total changes once for each event at most.
     */
    private void emitChangesWithinBudget() {
        boolean mayLag = context.metric().top() == null && !(context.metric().window() instanceof WindowSpec.Total);
        long remainingResults = mayLag ? maxResultsPerBarrier : Long.MAX_VALUE;
        int[] keyGroups = context.keyGroups().listKeyGroups();
        for (int count = 0; count < keyGroups.length && remainingResults > 0; count++) {
            int keyGroup = keyGroups[nextKeyGroupIndex];
            nextKeyGroupIndex = (nextKeyGroupIndex + 1) % keyGroups.length;
            remainingResults -=
                    merger.emitChanges(keyGroup, cursors[keyGroup], windowIndex -> getPhase(keyGroup, windowIndex));
            paneStore.removeEmptyGroups(keyGroup);
        }
    }

    /**
     * Emits in full the windows that have closed, and the open window that has become live. The key groups that have
     * such windows share the budget equally.
     */
    private void emitDueWindows(long lastWindowToEmit) {
        Map<Integer, Slice> dueWindowsByKeyGroup = new TreeMap<>();
        for (int keyGroup : context.keyGroups().listKeyGroups()) {
            WindowCursor cursor = cursors[keyGroup];
            if (!cursor.changedSlices.isEmpty()) {
                // Reading the changed slices now would publish the same versions twice.
                continue;
            }
            Slice dueWindows = new Slice(
                    cursor.firstOpenWindow,
                    lastWindowToEmit > cursor.lastEmittedWindow ? lastWindowToEmit : firstOpenWindow - 1);
            if (dueWindows.firstWindow() <= dueWindows.lastWindow() && paneStore.hasSlices(keyGroup, dueWindows)) {
                dueWindowsByKeyGroup.put(keyGroup, dueWindows);
            } else {
                cursor.advanceTo(firstOpenWindow, lastWindowToEmit);
            }
        }
        defersBackfilledKeyGroups = false;
        long resultCount = 0;
        for (Map.Entry<Integer, Slice> due : dueWindowsByKeyGroup.entrySet()) {
            if (resultCount >= maxResultsPerBarrier && isBackfilledAndUnpublished(cursors[due.getKey()])) {
                defersBackfilledKeyGroups = true;
            } else {
                resultCount += emitDueWindows(
                        due.getKey(),
                        due.getValue(),
                        maxResultsPerBarrier / dueWindowsByKeyGroup.size(),
                        lastWindowToEmit);
            }
        }
    }

    /** A backfill makes all groups of a running total or an open window due at once, so such a key group may wait. */
    private boolean isBackfilledAndUnpublished(WindowCursor cursor) {
        return context.metricVersion().backfill() != null
                && cursor.lastEmittedWindow < windowAssigner.findFirstWindowIndex(MIN_TIME);
    }

    /** Returns the number of groups read. */
    private long emitDueWindows(int keyGroup, Slice dueWindows, long maxResults, long lastWindowToEmit) {
        ResultBudget budget = new ResultBudget(maxResults, firstOpenWindow);
        merger.mergeAllGroups(keyGroup, dueWindows, budget::tryAdmitWindow, (groups, windowIndex) -> {
            budget.consumeResults(groups.size());
            emitDueWindow(keyGroup, windowIndex, groups);
        });
        paneStore.removeEmptyGroups(keyGroup);
        WindowCursor cursor = cursors[keyGroup];
        budget.getFirstDeferredWindow()
                .ifPresentOrElse(
                        deferredWindow -> cursor.advanceTo(deferredWindow, deferredWindow - 1),
                        () -> cursor.advanceTo(firstOpenWindow, lastWindowToEmit));
        return budget.getResultCount();
    }

    private void emitDueWindow(int keyGroup, long windowIndex, AggregateHashTable groups) {
        if (windowIndex < firstOpenWindow) {
            emitter.emitClosedWindow(keyGroup, windowIndex, groups);
        } else if (windowIndex > cursors[keyGroup].lastEmittedWindow) {
            emitter.emitAllGroups(keyGroup, windowIndex, Firing.EARLY, groups);
        }
    }

    @Override
    public void emitAllAgain(long latenessCutoff) {
        long firstRetainedWindow = windowAssigner.findFirstWindowIndex(latenessCutoff);
        for (int keyGroup : context.keyGroups().listKeyGroups()) {
            WindowCursor cursor = cursors[keyGroup];
            Slice windows =
                    new Slice(Math.min(firstRetainedWindow, cursor.findFirstPendingWindow()), cursor.lastEmittedWindow);
            // In this phase only retractions are emitted.
            merger.emitChanges(keyGroup, cursor, anyWindowIndex -> Phase.CLOSING);
            merger.mergeAllGroups(
                    keyGroup,
                    windows,
                    anyWindowIndex -> true,
                    (groups, windowIndex) -> emitter.emitAllGroups(
                            keyGroup,
                            windowIndex,
                            windowIndex < cursor.firstOpenWindow ? Firing.ON_TIME : Firing.EARLY,
                            groups));
            paneStore.removeEmptyGroups(keyGroup);
        }
    }

    /**
     * Only the cursor's first open window is certain to be emitted as closed at this barrier. If groups can be withdrawn, the
     * later ones count as open: a change that is not emitted could later be retracted without having been published.
     */
    private Phase getPhase(int keyGroup, long windowIndex) {
        long firstUnclosedWindow = cursors[keyGroup].firstOpenWindow;
        if (windowIndex < firstUnclosedWindow) {
            return Phase.CLOSED;
        }
        boolean retractsGroups =
                (context.metric().having() != null || context.compiled().retracts())
                        && context.metric().top() == null;
        return windowIndex >= firstOpenWindow || (retractsGroups && windowIndex > firstUnclosedWindow)
                ? Phase.OPEN
                : Phase.CLOSING;
    }
}
