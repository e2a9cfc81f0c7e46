package io.eventd.engine.topn;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.topn.RankOrder;
import io.eventd.core.window.GlobalWindowAssigner;
import io.eventd.core.window.WindowAssigner;
import io.eventd.engine.metric.EventCountOffsets;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.metric.TableKind;
import io.eventd.engine.output.Firing;
import io.eventd.engine.output.ResultWriter;
import io.eventd.engine.shuffle.ShuffleMessage;
import io.eventd.engine.state.PagedHashTable;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.SliceTableRegistry;
import io.eventd.engine.state.StageState;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The second phase of top-N: stores the latest {@link PartialTopN} of each key group, and emits the top N of their
 * union. While some key group lags, the partial results of the windows that it has not closed wait in the tables' logs.
 */
public final class GlobalTopN {
    private static final Slice ALL_WINDOWS = new Slice(Long.MIN_VALUE, Long.MAX_VALUE);

    private final MetricContext context;
    private final int limit;
    private final boolean isTrailing;
    private final RankOrder rankOrder;
    private final WindowAssigner windowAssigner;
    private final SliceTableRegistry tables;
    private final EventCountOffsets offsets;
    private final ResultWriter writer;
    private final NavigableMap<Long, BitSet> changedKeyGroupsByWindow = new TreeMap<>();
    private final Set<Long> correctedWindows = new HashSet<>();

    /** The windows that have waited for a lagging key group, and so have not been emitted as closed. */
    private final Set<Long> deferredWindows = new HashSet<>();

    /** True from a rollback until its first barrier, when a ranking with no stored result may still be published. */
    private boolean publishedResultsUnknown;

    private record Version(long eventCount, boolean closed, boolean hasRows) {
        static Version of(Collection<PartialTopN> partials) {
            return new Version(
                    partials.stream().mapToLong(partial -> partial.eventCount).sum(),
                    partials.stream().anyMatch(partial -> partial.closed),
                    partials.stream().anyMatch(partial -> partial.hasRows));
        }
    }

    public GlobalTopN(MetricContext context, StageState stageState, ResultWriter writer) {
        this.context = context;
        this.writer = writer;
        Metric.Top top = Objects.requireNonNull(context.metric().top());
        limit = top.n();
        isTrailing = context.metric().window() instanceof WindowSpec.Trailing;
        rankOrder = RankOrder.of(top);
        windowAssigner = GlobalWindowAssigner.forWindow(context.metric().window());
        tables = context.getTableRegistry(stageState, TableKind.GLOBAL_TOP_N);
        offsets = new EventCountOffsets(context, stageState);
        for (int keyGroup : context.keyGroups().listKeyGroups()) {
            for (Slice window : tables.findOverlappingSlices(keyGroup, ALL_WINDOWS)) {
                if (tables.openTable(keyGroup, window).logBytes() > 0) {
                    markChanged(keyGroup, window.firstWindow());
                    deferredWindows.add(window.firstWindow());
                }
            }
        }
    }

    /**
     * Makes each result count as new when the window stage emits it again. The waiting partial results are kept, since
     * the window stage may have dropped their state.
     */
    public void forgetEmittedResults() {
        publishedResultsUnknown = true;
        for (int keyGroup : context.keyGroups().listKeyGroups()) {
            for (Slice window : tables.findOverlappingSlices(keyGroup, ALL_WINDOWS)) {
                ByteWriter log = new ByteWriter();
                tables.openTable(keyGroup, window).drainLog((partitionKey, partial) -> {
                    log.writeBlock(partitionKey);
                    log.writeBlock(partial);
                });
                tables.dropTable(keyGroup, window);
                if (log.size() > 0) {
                    tables.openTable(keyGroup, window).appendToLog(ByteReader.of(log.toByteArray()));
                }
            }
        }
    }

    public void addPartials(ShuffleMessage.TopNPartials partials) {
        long windowIndex = partials.windowIndex();
        tables.openTable(partials.keyGroup(), Slice.of(windowIndex)).appendToLog(partials.entries());
        markChanged(partials.keyGroup(), windowIndex);
        if (partials.correction() && !deferredWindows.contains(windowIndex)) {
            correctedWindows.add(windowIndex);
        }
    }

    private void markChanged(int keyGroup, long windowIndex) {
        changedKeyGroupsByWindow
                .computeIfAbsent(windowIndex, newWindow -> new BitSet())
                .set(keyGroup);
    }

    /**
     * Called at a barrier, when the partial results of all key groups cover the same input.
     *
     * @param latenessCutoff for a trailing window, the time of its results
     * @param laggingWatermark the time by which all key groups have closed their windows, or null if none lags
     */
    public void emitChangedResults(long latenessCutoff, @Nullable Long laggingWatermark) {
        long firstDeferredWindow =
                laggingWatermark == null ? Long.MAX_VALUE : windowAssigner.findFirstWindowIndex(laggingWatermark);
        Map<Long, BitSet> completeWindows = changedKeyGroupsByWindow.headMap(firstDeferredWindow);
        completeWindows.forEach((windowIndex, keyGroups) ->
                keyGroups.stream().forEach(keyGroup -> mergeAndEmit(keyGroup, windowIndex, latenessCutoff)));
        completeWindows.clear();
        publishedResultsUnknown = false;
        correctedWindows.clear();
        deferredWindows.clear();
        deferredWindows.addAll(changedKeyGroupsByWindow.keySet());
        tables.dropTablesBefore(Math.min(firstDeferredWindow, windowAssigner.findFirstWindowIndex(latenessCutoff)));
    }

    private void mergeAndEmit(int keyGroup, long windowIndex, long trailingTime) {
        PagedHashTable table = tables.openTable(keyGroup, Slice.of(windowIndex));
        long bytes = table.logBytes();
        BytesDictionary partitionKeys = new BytesDictionary();
        List<List<PartialTopN>> newPartials = new ArrayList<>();
        table.drainLog((partitionKey, partial) -> {
            int partitionIndex = partitionKeys.add(partitionKey);
            if (partitionIndex == newPartials.size()) {
                newPartials.add(new ArrayList<>());
            }
            newPartials.get(partitionIndex).add(new PartialTopN(partial.copyRemaining()));
        });
        ByteReader partitionKey = new ByteReader();
        table.updateEntries(partitionKeys, bytes, (partitionIndex, oldValue, newValue) -> {
            Map<Integer, PartialTopN> partialByKeyGroup = new HashMap<>();
            while (oldValue != null && oldValue.hasRemaining()) {
                PartialTopN partial = new PartialTopN(oldValue.readBlock());
                partialByKeyGroup.put(partial.keyGroup, partial);
            }
            List<PartialTopN> emittedPartials = List.copyOf(partialByKeyGroup.values());
            newPartials.get(partitionIndex).forEach(partial -> partialByKeyGroup.put(partial.keyGroup, partial));
            compensateRemovedGroups(keyGroup, emittedPartials, partialByKeyGroup.values());
            if (publishedResultsUnknown || needsNewVersion(emittedPartials, partialByKeyGroup.values())) {
                Version version = Version.of(partialByKeyGroup.values());
                if (isTrailing) {
                    writer.setTrailingTime(trailingTime);
                } else {
                    writer.setWindow(
                            windowAssigner.getWindowStart(windowIndex),
                            windowAssigner.getWindowEnd(windowIndex),
                            Firing.of(version.closed(), correctedWindows.contains(windowIndex)));
                }
                writeResult(
                        keyGroup,
                        partitionKeys.viewKey(partitionIndex, partitionKey),
                        version,
                        partialByKeyGroup.values());
            }
            removeEmptyPartials(keyGroup, partialByKeyGroup.values());
            partialByKeyGroup.values().forEach(partial -> newValue.writeBlock(partial.serialized));
            return !partialByKeyGroup.isEmpty();
        });
        if (table.pageBytes() == 0) {
            tables.dropTable(keyGroup, Slice.of(windowIndex));
        }
    }

    /** The event count of a partial result falls when the first phase has removed groups, but the version must not. */
    private void compensateRemovedGroups(
            int keyGroup, Collection<PartialTopN> emittedPartials, Collection<PartialTopN> partials) {
        if (!context.removesEmptyGroups()) {
            return;
        }
        Version emittedVersion = Version.of(emittedPartials);
        Version version = Version.of(partials);
        long decrease = emittedVersion.eventCount() - version.eventCount();
        if (decrease > 0
                || (decrease == 0
                        && version.closed() == emittedVersion.closed()
                        && needsNewVersion(emittedPartials, partials))) {
            offsets.increaseOffset(keyGroup, decrease - decrease % 2 + 2);
        }
    }

    /** Without {@link MetricContext#removesEmptyGroups}, only a trailing window has any, once their events have expired. */
    private void removeEmptyPartials(int keyGroup, Collection<PartialTopN> partials) {
        long eventCount = Version.of(partials).eventCount();
        if (partials.removeIf(
                partial -> partial.eventCount == 0 || (!partial.hasRows && context.removesEmptyGroups()))) {
            offsets.increaseOffset(keyGroup, eventCount - Version.of(partials).eventCount());
        }
    }

    /** A trailing ranking has a new version only if its payload changes. */
    private boolean needsNewVersion(Collection<PartialTopN> emittedPartials, Collection<PartialTopN> partials) {
        Version emittedVersion = Version.of(emittedPartials);
        Version version = Version.of(partials);
        if (!version.hasRows() || !emittedVersion.hasRows()) {
            return version.hasRows() != emittedVersion.hasRows();
        }
        // Removed groups can make up for added events, so equal versions do not prove equal entries.
        return (!isTrailing && !version.equals(emittedVersion))
                || ((isTrailing || context.removesEmptyGroups())
                        && !listTopEntries(partials).equals(listTopEntries(emittedPartials)));
    }

    /** Returns the JSON of each entry of the ranking. */
    private List<String> listTopEntries(Collection<PartialTopN> partials) {
        return partials.stream()
                .flatMap(partial -> partial.readEntries(rankOrder).stream())
                .sorted()
                .limit(limit)
                .map(entry -> entry.json)
                .toList();
    }

    private void writeResult(int keyGroup, ByteReader partitionKey, Version version, Collection<PartialTopN> partials) {
        long eventCount = offsets.getOffset(keyGroup) + version.eventCount();
        if (!version.hasRows()) {
            writer.writeRetraction(keyGroup, partitionKey, eventCount);
            return;
        }
        writer.writeResult(keyGroup, partitionKey, eventCount, json -> {
            json.writeStartObject().writeName("top").writeStartArray();
            listTopEntries(partials).forEach(json::writeRawValue);
            json.writeEndArray().writeEndObject();
        });
    }
}
