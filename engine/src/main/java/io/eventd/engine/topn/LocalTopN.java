package io.eventd.engine.topn;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.aggregate.ValueOrder;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.result.MetricRecordWriter;
import io.eventd.core.topn.RankOrder;
import io.eventd.core.value.Value;
import io.eventd.engine.emit.WindowDelta;
import io.eventd.engine.emit.WindowEmitter;
import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.metric.GroupChanges;
import io.eventd.engine.metric.GroupTable;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.metric.TableKind;
import io.eventd.engine.output.Firing;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.shuffle.ShuffleBuffer;
import io.eventd.engine.shuffle.ShuffleMessage;
import io.eventd.engine.state.CachedTableRegistry;
import io.eventd.engine.state.PagedHashTable;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.StageState;
import io.eventd.engine.state.TableCachePool;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;

/**
 * The first phase of top-N: ranks the groups of one key group. For a window that can still change it stores more than
 * {@code limit} entries, so that an update reads only the changed groups until too many entries have dropped out.
 */
public final class LocalTopN implements WindowEmitter {
    private final MetricContext context;
    private final int limit;
    private final int bufferCapacity;
    private final int sortValueIndex;
    private final ValueOrder order;
    private final RankOrder rankOrder;
    private final TopNPartitionKeyExtractor partitionKeyExtractor;
    private final CachedTableRegistry tables;
    private final ShuffleBuffer shuffleBuffer;
    private final Value sortValue = new Value();
    private final ByteWriter serializationBuffer = new ByteWriter();
    private final JsonGenerator json =
            MetricRecordWriter.JSON_FACTORY.createGenerator(ObjectWriteContext.empty(), serializationBuffer);

    public LocalTopN(
            MetricContext context, StageState stageState, TableCachePool cachePool, Consumer<byte[]> downstream) {
        this.context = context;
        Metric metric = context.metric();
        Metric.Top top = Objects.requireNonNull(metric.top());
        limit = top.n();
        bufferCapacity = limit + limit / 2 + 4;
        sortValueIndex =
                metric.values().stream().map(NamedExpression::name).toList().indexOf(top.by());
        order = new ValueOrder(context.compiled().timestampSyntax());
        rankOrder = RankOrder.of(top);
        partitionKeyExtractor = new TopNPartitionKeyExtractor(metric.by(), top.per());
        tables = new CachedTableRegistry(context.getTableRegistry(stageState, TableKind.LOCAL_TOP_N), cachePool);
        shuffleBuffer = new ShuffleBuffer(downstream);
    }

    @Override
    public void emitClosedWindow(int keyGroup, long windowIndex, AggregateHashTable groups) {
        tables.dropTable(keyGroup, Slice.of(windowIndex));
        BytesDictionary partitionKeys = new BytesDictionary();
        emitPartials(keyGroup, windowIndex, Firing.ON_TIME, partitionKeys, rankAllGroups(groups, partitionKeys, limit));
    }

    @Override
    public void emitAllGroups(int keyGroup, long windowIndex, Firing firing, AggregateHashTable groups) {
        rebuildRanking(keyGroup, windowIndex, firing, groups);
    }

    /** Ranks all groups of the key group, and stores and emits the result. */
    public void rebuildRanking(int keyGroup, long windowIndex, Firing firing, GroupTable groups) {
        BytesDictionary partitionKeys = new BytesDictionary();
        List<LocalTopNState> states = rankAllGroups(groups, partitionKeys, bufferCapacity);
        if (states.isEmpty()) {
            return;
        }
        storeStates(keyGroup, windowIndex, partitionKeys, (partitionIndex, oldValue, newValue) -> {
            states.get(partitionIndex).write(newValue);
            return !isRemovable(states.get(partitionIndex));
        });
        emitPartials(keyGroup, windowIndex, firing, partitionKeys, states);
    }

    @Override
    public boolean emitChangedGroups(int keyGroup, long windowIndex, Phase phase, WindowDelta delta) {
        // A group that is removed before its window closes would otherwise stay in the second phase.
        return (phase == Phase.CLOSING && !context.removesEmptyGroups())
                || updateRanking(keyGroup, windowIndex, phase.toFiring(), delta);
    }

    /** Updates and emits the rankings of the changed groups. Returns false if {@link #rebuildRanking} must follow. */
    public boolean updateRanking(int keyGroup, long windowIndex, Firing firing, GroupChanges delta) {
        if (!tables.containsTable(keyGroup, Slice.of(windowIndex))) {
            return false;
        }
        GroupTable groups = delta.table();
        BytesDictionary partitionKeys = new BytesDictionary();
        BytesDictionary changedKeys = new BytesDictionary();
        List<List<Integer>> changedGroups = new ArrayList<>();
        delta.forEachChangedGroup(groupIndex -> {
            changedKeys.add(groups.getGroupKey(groupIndex));
            int partitionIndex =
                    partitionKeys.add(partitionKeyExtractor.extractPartitionKey(groups.getGroupKey(groupIndex)));
            if (partitionIndex == changedGroups.size()) {
                changedGroups.add(new ArrayList<>());
            }
            changedGroups.get(partitionIndex).add(groupIndex);
        });
        LocalTopNState[] updatedStates = new LocalTopNState[partitionKeys.size()];
        storeStates(keyGroup, windowIndex, partitionKeys, (partitionIndex, oldValue, newValue) -> {
            LocalTopNState state = oldValue == null
                    ? new LocalTopNState(bufferCapacity)
                    : LocalTopNState.read(oldValue, bufferCapacity, rankOrder);
            state.buffer.removeIf(entry -> changedKeys.indexOf(ByteReader.of(entry.groupKey)) >= 0);
            for (int groupIndex : changedGroups.get(partitionIndex)) {
                state.eventCount += delta.getAddedEventCount(groupIndex);
                state.rowCount += delta.getAddedRowCount(groupIndex);
                offerGroup(state, groups, groupIndex);
            }
            state.write(newValue);
            updatedStates[partitionIndex] = state;
            return !isRemovable(state);
        });
        List<LocalTopNState> states = List.of(updatedStates);
        boolean complete = states.stream().allMatch(state -> isRemovable(state) || state.buffer.hasCompleteTop(limit));
        // A rebuild replaces the incomplete partial results, but it cannot find an expired one.
        if (complete || states.stream().anyMatch(LocalTopNState::isExpired)) {
            emitPartials(keyGroup, windowIndex, firing, partitionKeys, states);
        }
        return complete;
    }

    private boolean isRemovable(LocalTopNState state) {
        return state.isExpired() || (state.rowCount == 0 && context.removesEmptyGroups());
    }

    private void storeStates(
            int keyGroup, long windowIndex, BytesDictionary partitionKeys, PagedHashTable.EntryUpdater updater) {
        Slice window = Slice.of(windowIndex);
        tables.updateEntries(keyGroup, window, partitionKeys, updater);
        if (tables.getStoredBytes(keyGroup, window) == 0) {
            tables.dropTable(keyGroup, window);
        }
    }

    @Override
    public void dropWindowsBefore(long windowIndex) {
        tables.dropTablesBefore(windowIndex);
    }

    private List<LocalTopNState> rankAllGroups(GroupTable groups, BytesDictionary partitionKeys, int capacity) {
        List<LocalTopNState> states = new ArrayList<>();
        for (int groupIndex = 0; groupIndex < groups.size(); groupIndex++) {
            int partitionIndex =
                    partitionKeys.add(partitionKeyExtractor.extractPartitionKey(groups.getGroupKey(groupIndex)));
            if (partitionIndex == states.size()) {
                states.add(new LocalTopNState(capacity));
            }
            states.get(partitionIndex).eventCount += groups.getEventCount(groupIndex);
            states.get(partitionIndex).rowCount += groups.getRowCount(groupIndex);
            offerGroup(states.get(partitionIndex), groups, groupIndex);
        }
        return states;
    }

    private void offerGroup(LocalTopNState state, GroupTable groups, int groupIndex) {
        if (groups.evaluateGroup(groupIndex)) {
            order.computeSortKey(context.compiled().getValue(sortValueIndex), sortValue);
            ByteReader groupKey = groups.getGroupKey(groupIndex);
            // Most groups rank after the threshold. Testing that first avoids serializing their values.
            TopNEntry threshold = state.buffer.threshold();
            if (threshold == null || !threshold.ranksBefore(groupKey, sortValue)) {
                state.buffer.offer(createEntry(groupKey));
            }
        }
    }

    private TopNEntry createEntry(ByteReader groupKey) {
        serializationBuffer.clear();
        json.writeStartObject()
                .writeName("dimensionValue")
                .writeUTF8String(groupKey.array(), groupKey.position(), groupKey.remaining());
        context.compiled().writeValues(json);
        json.writeEndObject().flush();
        return new TopNEntry(
                groupKey.copyRemaining(),
                new Value().set(sortValue),
                new String(serializationBuffer.array(), 0, serializationBuffer.size(), UTF_8),
                rankOrder);
    }

    private void emitPartials(
            int keyGroup, long windowIndex, Firing firing, BytesDictionary partitionKeys, List<LocalTopNState> states) {
        shuffleBuffer.setHeader(
                ShuffleMessage.TopNPartials.encodeHeader(context.metricIndex(), windowIndex, firing.isCorrection()));
        for (int partitionIndex = 0; partitionIndex < partitionKeys.size(); partitionIndex++) {
            ByteWriter entry = shuffleBuffer.beginEntry(
                    KeyGroupAssignment.assignKeyGroup(partitionKeys.computeStableHash(partitionIndex)));
            partitionKeys.writeBlock(partitionIndex, entry);
            PartialTopN.write(
                    keyGroup, firing.isClosed(), states.get(partitionIndex), limit, serializationBuffer.clear());
            entry.writeBlock(serializationBuffer);
        }
        shuffleBuffer.flush();
    }
}
