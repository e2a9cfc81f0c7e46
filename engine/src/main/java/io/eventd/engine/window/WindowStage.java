package io.eventd.engine.window;

import io.eventd.core.FatalException;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.StreamNode;
import io.eventd.engine.emit.GroupResultEmitter;
import io.eventd.engine.emit.WindowEmitter;
import io.eventd.engine.metric.EventCountOffsets;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.output.OutputCollector;
import io.eventd.engine.shuffle.ShuffleMessage;
import io.eventd.engine.stage.KeyedStage;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.TableCachePool;
import io.eventd.engine.topn.LocalTopN;
import io.eventd.engine.trailing.TrailingEmitter;
import io.eventd.engine.watermark.MetricWatermark;
import io.eventd.engine.watermark.TrailingTime;
import io.eventd.engine.watermark.WatermarkCombiner;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Merges partial aggregates into the windows of all metrics. The watermark advances and windows fire only at a
 * checkpoint barrier: consumers see no output before the checkpoint commits anyway, and at the barrier the state holds
 * exactly the events up to the checkpoint's offsets.
 */
public final class WindowStage implements KeyedStage {
    /** The table caches of all subtasks, which may run in one JVM, share this fraction of the heap. */
    private static final int CACHE_HEAP_DIVISOR = 8;

    private final StageContext context;
    private final Consumer<byte[]> downstream;
    private final OutputCollector output;
    private final WatermarkCombiner watermarkCombiner;
    private final WindowCursorStore cursorStore;
    private final TableCachePool cachePool;

    // Indexed by metric index.
    private final List<MetricContext> metrics;
    private final List<WindowProcessor> processors;
    private final List<MetricWatermark> watermarks;
    private final long[] receivedBytes;

    private WindowOperatorState operatorState;
    private EventCounters counters;
    private boolean epochStartPending;

    public WindowStage(StageContext context, Consumer<byte[]> downstream) {
        this.context = context;
        this.downstream = downstream;
        operatorState = WindowOperatorState.restore(context);
        epochStartPending = context.startsNewEpoch();
        if (!epochStartPending) {
            verifyRestoredEpoch(context, operatorState.epochFirstCheckpointId());
        }
        output = new OutputCollector(downstream);
        PipelinePlan plan = context.job().plan();
        counters = operatorState
                .counters()
                .retainLookups(stateName -> plan.keyedOperators().stream()
                        .anyMatch(node -> node.stateName().equals(stateName)));
        watermarkCombiner = new WatermarkCombiner(
                plan, context.keyGroups().firstKeyGroup(), operatorState.inputs(), operatorState.readBackfillIds());
        cursorStore = new WindowCursorStore(context.state());
        cachePool = new TableCachePool(context.maxHeapBytes()
                / CACHE_HEAP_DIVISOR
                / context.keyGroups().parallelism());
        metrics = MetricContext.restoreAll(context);
        watermarks =
                metrics.stream().map(metric -> createWatermark(plan, metric)).toList();
        processors = metrics.stream().map(this::createProcessor).toList();
        receivedBytes = new long[metrics.size()];
    }

    private static void verifyRestoredEpoch(StageContext context, long restoredEpoch) {
        long expectedEpoch = context.job().epoch().firstCheckpointId();
        if (restoredEpoch != expectedEpoch) {
            throw new FatalException("The restored state does not match the job's definitions: checkpoint "
                    + context.restoredCheckpointId()
                    + " belongs to the epoch that starts at checkpoint " + restoredEpoch
                    + ", but the job's epoch starts at " + expectedEpoch
                    + ". Submit the job with the newest checkpoint or savepoint.");
        }
    }

    private MetricWatermark createWatermark(PipelinePlan plan, MetricContext metric) {
        StreamNode input = plan.metrics().get(metric.metricIndex()).input();
        return metric.metric().window() instanceof WindowSpec.Trailing
                ? new TrailingTime(plan, input, watermarkCombiner, getSavedWatermark(metric))
                : MetricWatermark.of(context.job().epoch(), plan, input);
    }

    private WindowProcessor createProcessor(MetricContext metric) {
        return switch (metric.metric().window()) {
            case WindowSpec.Session session ->
                new SessionWindowProcessor(
                        metric,
                        session.gapMillis(),
                        context,
                        cachePool,
                        metric.createResultWriter(output),
                        getSavedWatermark(metric));
            case WindowSpec.Fixed fixed -> createSlicingProcessor(metric);
            case WindowSpec.Calendar calendar -> createSlicingProcessor(metric);
            case WindowSpec.Total total -> createSlicingProcessor(metric);
            case WindowSpec.Trailing trailing -> createTrailingProcessor(metric);
        };
    }

    private WindowProcessor createTrailingProcessor(MetricContext metric) {
        TrailingEmitter emitter = metric.metric().top() == null
                ? TrailingEmitter.forGroups(metric, metric.createResultWriter(output))
                : TrailingEmitter.forRanking(new LocalTopN(metric, context.state(), cachePool, downstream));
        return new TrailingWindowProcessor(metric, context, emitter, getSavedWatermark(metric));
    }

    private WindowProcessor createSlicingProcessor(MetricContext metric) {
        EventCountOffsets offsets = new EventCountOffsets(metric, context.state());
        WindowEmitter emitter = metric.metric().top() == null
                ? new GroupResultEmitter(metric, metric.createResultWriter(output), offsets)
                : new LocalTopN(metric, context.state(), cachePool, downstream);
        return new SlicingWindowProcessor(
                metric, context, cursorStore, cachePool, offsets, emitter, getSavedWatermark(metric));
    }

    private long getSavedWatermark(MetricContext metric) {
        return operatorState.watermarkByMetric().getOrDefault(metric.stateName(), CheckpointProgress.MIN_TIME);
    }

    @Override
    public void processMessage(byte[] message) {
        startEpochIfPending();
        switch (ShuffleMessage.decode(message)) {
            case ShuffleMessage.PartialAggregates(int keyGroup, int metricIndex, Slice slice, ByteReader entries) -> {
                receivedBytes[metricIndex] += message.length;
                processors.get(metricIndex).addPartials(keyGroup, slice, entries);
            }
            case ShuffleMessage.Progress progress ->
                watermarkCombiner.addReport(progress.keyGroup(), progress::parseReport);
            case ShuffleMessage.Counters(EventCounters increment) -> counters = counters.plus(increment);
            case ShuffleMessage.Events forwarded -> downstream.accept(message);
            case ShuffleMessage.Rows forwarded -> downstream.accept(message);
            case ShuffleMessage.TopNPartials forwarded -> downstream.accept(message);
            case ShuffleMessage.LatenessCutoffs forwarded -> downstream.accept(message);
            case ShuffleMessage.OutputLag forwarded -> downstream.accept(message);
            case ShuffleMessage.CheckpointSummary forwarded -> downstream.accept(message);
            case ShuffleMessage.OutputRecords forwarded -> downstream.accept(message);
        }
    }

    /** Deferred from the constructor, because an operator must not emit while it is initialized. */
    private void startEpochIfPending() {
        if (!epochStartPending) {
            return;
        }
        epochStartPending = false;
        if (context.keyGroups().ownsKeyGroupZero()) {
            output.collectJournalEntry(context.job().definitions());
        }
        if (context.discardsCommittedOutput()) {
            List<Long> latenessCutoffs = computeLatenessCutoffs(watermarkCombiner.getInputs());
            metrics.stream()
                    .filter(metric -> !isHeld(metric))
                    .forEach(metric -> processors
                            .get(metric.metricIndex())
                            .emitAllAgain(latenessCutoffs.get(metric.metricIndex())));
        }
    }

    @Override
    public void prepareCheckpoint(long checkpointId) {
        startEpochIfPending();
        List<InputProgress> inputs = watermarkCombiner.getInputs();
        List<Long> latenessCutoffs = computeLatenessCutoffs(inputs);
        Map<String, Long> watermarkByMetric = fireWindows(inputs, latenessCutoffs);
        cursorStore.saveCursors();
        cachePool.completeBarrier();
        broadcastOutputLags(checkpointId);
        WindowOperatorState newState = new WindowOperatorState(
                context.job().epoch().firstCheckpointId(),
                inputs,
                watermarkByMetric,
                counters,
                watermarkCombiner.backfills().getReadIds());
        if (!newState.equals(operatorState)) {
            operatorState = newState;
            operatorState.save(context.state(), context.keyGroups());
        }
        if (context.keyGroups().ownsKeyGroupZero() && watermarkCombiner.checkpointId() == checkpointId) {
            downstream.accept(new ShuffleMessage.CheckpointSummary(createProgressEntry(checkpointId)).encode());
        }
        output.flush();
        for (int keyGroup : context.keyGroups().listKeyGroups()) {
            downstream.accept(new ShuffleMessage.LatenessCutoffs(latenessCutoffs).encode(keyGroup));
        }
    }

    /** Returns true while the metric's backfill is unread, so that its windows lack events. */
    private boolean isHeld(MetricContext metric) {
        Backfill backfill = metric.metricVersion().backfill();
        return backfill != null && !watermarkCombiner.backfills().isRead(backfill.id());
    }

    private List<Long> computeLatenessCutoffs(List<InputProgress> inputs) {
        return metrics.stream()
                .map(metric ->
                        watermarks.get(metric.metricIndex()).computeLatenessCutoff(inputs, metric.metricVersion()))
                .toList();
    }

    private void broadcastOutputLags(long checkpointId) {
        for (MetricContext metric : metrics) {
            OptionalLong laggingWatermark = isHeld(metric)
                    ? OptionalLong.of(CheckpointProgress.MIN_TIME)
                    : processors.get(metric.metricIndex()).findLaggingWatermark();
            laggingWatermark.ifPresent(watermark ->
                    new ShuffleMessage.OutputLag(checkpointId, metric.metricIndex(), watermark).broadcast(downstream));
        }
    }

    /** Advances the watermark of every metric, and returns the new watermarks by state name. */
    private Map<String, Long> fireWindows(List<InputProgress> inputs, List<Long> latenessCutoffs) {
        Map<String, Long> watermarkByMetric = new HashMap<>();
        for (MetricContext metric : sortMetricsByOutputSize()) {
            WindowProcessor processor = processors.get(metric.metricIndex());
            MetricWatermark metricWatermark = watermarks.get(metric.metricIndex());
            // An upgrade to a larger out-of-order must not move the watermark back.
            long watermark = Math.max(
                    getSavedWatermark(metric), metricWatermark.computeWatermark(inputs, processor::getLastWindowEnd));
            watermarkByMetric.put(metric.stateName(), watermark);
            if (isHeld(metric)) {
                processor.holdOutput(watermark);
                continue;
            }
            long liveWatermark = Math.max(watermark, metricWatermark.computeLiveWatermark(watermarkCombiner));
            processor.advanceWatermark(watermark, liveWatermark, latenessCutoffs.get(metric.metricIndex()));
            output.flush();
        }
        return watermarkByMetric;
    }

    /**
     * Results reach Redis in the order of emission, so metrics with few groups fire first. The size of a metric's
     * partial aggregates is an estimate of its group count.
     */
    private List<MetricContext> sortMetricsByOutputSize() {
        return metrics.stream()
                .sorted(Comparator.comparingLong(metric -> receivedBytes[metric.metricIndex()]))
                .toList();
    }

    private CheckpointProgress createProgressEntry(long checkpointId) {
        Map<String, Long> watermarkByName = new TreeMap<>();
        for (MetricContext metric : metrics) {
            long watermark = getSavedWatermark(metric);
            if (processors.get(metric.metricIndex()).publishesAt(watermark)) {
                watermarkByName.put(metric.metric().name(), watermark);
            }
        }
        Set<String> trailingMetricNames = context.job().epoch().findTrailingMetricNames();
        long minWatermark = watermarkByName.entrySet().stream()
                .filter(entry -> !trailingMetricNames.contains(entry.getKey()))
                .mapToLong(Map.Entry::getValue)
                .min()
                .orElse(CheckpointProgress.MIN_TIME);
        watermarkByName.values().removeIf(watermark -> watermark <= CheckpointProgress.MIN_TIME);
        return new CheckpointProgress(
                checkpointId,
                System.currentTimeMillis(),
                operatorState.inputs(),
                minWatermark,
                watermarkByName,
                watermarkCombiner.partitions(),
                counters,
                Map.of(),
                context.job().epoch().listBackfills().stream()
                        .map(backfill -> watermarkCombiner.backfills().createProgress(backfill.id()))
                        .toList());
    }
}
