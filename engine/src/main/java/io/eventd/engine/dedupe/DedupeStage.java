package io.eventd.engine.dedupe;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;
import io.eventd.engine.shuffle.ShuffleMessage;
import io.eventd.engine.stage.KeyedStage;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.IndexedLogCache;
import io.eventd.engine.watermark.WatermarkCombiner;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import tools.jackson.databind.json.JsonMapper;

/** Runs a {@link DedupeSource} for each source that has {@code dedupe}, before the window stage. */
public final class DedupeStage implements KeyedStage {

    /** Part of the state key, so it must never change. */
    private static final String READ_BACKFILLS_SINGLETON_NAME = "read-backfills";

    /** The indexes take this fraction of the heap. All key groups share it, because all subtasks may run in one JVM. */
    private static final int HEAP_DIVISOR = 6;

    private final StageContext context;
    private final IndexedLogCache logCache;
    private final Consumer<byte[]> downstream;
    private final WatermarkCombiner watermarkCombiner;
    private final Map<Integer, DedupeSource> sourceByIndex = new TreeMap<>();

    /** Of removed sources and replaced backfills. They may hold the ids of a whole topic, so each barrier deletes a part. */
    private final List<DedupeStateStore> unusedStores;

    private Set<Long> savedReadBackfillIds;

    public DedupeStage(StageContext context, Consumer<byte[]> downstream) {
        this.context = context;
        this.downstream = downstream;

        PipelinePlan plan = context.job().plan();
        byte[] json = context.state().getSingleton(context.keyGroups().firstKeyGroup(), READ_BACKFILLS_SINGLETON_NAME);
        savedReadBackfillIds =
                json == null ? Set.of() : Set.of(JsonMapper.shared().readValue(json, Long[].class));
        watermarkCombiner =
                new WatermarkCombiner(plan, context.keyGroups().firstKeyGroup(), List.of(), savedReadBackfillIds);
        logCache = new IndexedLogCache(
                context.state(),
                context.keyGroups().listKeyGroups(),
                context.maxHeapBytes() / HEAP_DIVISOR / CommitMarker.KEY_GROUP_COUNT);
        DedupeNamespaces namespaces = new DedupeNamespaces(context, logCache);
        for (SourceNode source : plan.sources()) {
            if (source.config().dedupe() != null) {
                sourceByIndex.put(
                        plan.sources().indexOf(source),
                        new DedupeSource(context, source, namespaces, watermarkCombiner.backfills(), downstream));
            }
        }
        unusedStores = namespaces.openUnusedStores();
        namespaces.saveAssignment();
    }

    @Override
    public void processMessage(byte[] message) {
        switch (ShuffleMessage.decode(message)) {
            case ShuffleMessage.Events events -> {
                Objects.requireNonNull(sourceByIndex.get(events.sourceIndex())).processEvents(events);
                logCache.enforceMemoryLimit(events.keyGroup());
            }
            case ShuffleMessage.Progress progress -> {
                watermarkCombiner.addReport(progress.keyGroup(), progress::parseReport);
                downstream.accept(message);
            }
            case ShuffleMessage.Rows forwarded -> downstream.accept(message);
            case ShuffleMessage.PartialAggregates forwarded -> downstream.accept(message);
            case ShuffleMessage.Counters forwarded -> downstream.accept(message);
            case ShuffleMessage.TopNPartials forwarded -> downstream.accept(message);
            case ShuffleMessage.LatenessCutoffs forwarded -> downstream.accept(message);
            case ShuffleMessage.OutputLag forwarded -> downstream.accept(message);
            case ShuffleMessage.CheckpointSummary forwarded -> downstream.accept(message);
            case ShuffleMessage.OutputRecords forwarded -> downstream.accept(message);
        }
    }

    @Override
    public void prepareCheckpoint(long checkpointId) {
        logCache.flush();
        List<InputProgress> inputs = watermarkCombiner.getInputs();
        sourceByIndex.forEach((sourceIndex, source) ->
                source.prepareCheckpoint(inputs.get(sourceIndex).streamTime(), watermarkCombiner.backfills()));
        unusedStores.forEach(store -> store.expireIds(CheckpointProgress.MAX_TIME));
        saveReadBackfillIds();
    }

    /** Without them, live events would add their ids to every earlier backfill after a restore. */
    private void saveReadBackfillIds() {
        Set<Long> readIds = watermarkCombiner.backfills().getReadIds();
        if (!readIds.equals(savedReadBackfillIds)) {
            savedReadBackfillIds = readIds;
            byte[] json = JsonMapper.shared().writeValueAsBytes(readIds);
            for (int keyGroup : context.keyGroups().listKeyGroups()) {
                context.state().putSingleton(keyGroup, READ_BACKFILLS_SINGLETON_NAME, json);
            }
        }
    }
}
