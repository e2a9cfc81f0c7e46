package io.eventd.engine.outbox;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.RetractionRule;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.output.OutputCollector;
import io.eventd.engine.shuffle.ShuffleMessage;
import io.eventd.engine.stage.KeyedStage;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.topn.GlobalTopN;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The last keyed stage: runs the second phase of top-N, and passes all output through the {@link Outbox} to the sink.
 */
public final class OutboxStage implements KeyedStage {
    private final Outbox outbox;
    private final CommittedOutput committedOutput;
    private final BackfillCompletion backfills;

    /** Collects the records that this stage produces itself. They enter the outbox without a shuffle. */
    private final OutputCollector localOutput;

    private final Map<Integer, GlobalTopN> topNByMetricIndex = new HashMap<>();
    private final List<MetricContext> metrics;
    private final Set<String> trailingMetricNames;
    /** By metric index. The window stage sends them before each barrier. */
    private List<Long> latenessCutoffs = List.of();

    // Received since the last barrier, so they may belong to an aborted checkpoint.
    private final Set<ShuffleMessage.OutputLag> outputLags = new HashSet<>();
    private @Nullable CheckpointProgress progress;

    public OutboxStage(StageContext context, CommittedOutput committedOutput, Consumer<SinkElement> sink) {
        outbox = new Outbox(
                context.keyGroups(),
                context.state(),
                context.restoredCheckpointId(),
                context.discardsCommittedOutput(),
                context.outputLimits().maxTransactionBytes(),
                committedOutput,
                sink);
        this.committedOutput = committedOutput;
        localOutput = new OutputCollector(this::processMessage);
        backfills = new BackfillCompletion(context, outbox, committedOutput, localOutput);
        metrics = MetricContext.restoreAll(context);
        trailingMetricNames = context.job().epoch().findTrailingMetricNames();
        for (MetricContext metric : metrics) {
            if (metric.metric().top() != null) {
                topNByMetricIndex.put(
                        metric.metricIndex(),
                        new GlobalTopN(metric, context.state(), metric.createResultWriter(localOutput)));
            }
        }
        if (context.discardsCommittedOutput()) {
            topNByMetricIndex.values().forEach(GlobalTopN::forgetEmittedResults);
        }
        if (context.startsNewEpoch()) {
            applyRetractionRules(context);
        }
    }

    private void applyRetractionRules(StageContext context) {
        List<RetractionRule> rules = context.job().epoch().retractionRules();
        rules.stream().mapToLong(RetractionRule::minTimestamp).min().ifPresent(minTimestamp -> {
            RetractionScanner scanner = new RetractionScanner(context, rules);
            committedOutput.forEachResult(minTimestamp, scanner);
            outbox.forEachResult(scanner);
            scanner.emitRetractions(localOutput);
        });
    }

    @Override
    public void processMessage(byte[] message) {
        switch (ShuffleMessage.decode(message)) {
            case ShuffleMessage.OutputRecords(int keyGroup, ByteReader entries) -> {
                backfills.recordResults(keyGroup, entries);
                outbox.addBatch(keyGroup, entries);
            }
            case ShuffleMessage.TopNPartials partials ->
                Objects.requireNonNull(topNByMetricIndex.get(partials.metricIndex()))
                        .addPartials(partials);
            case ShuffleMessage.LatenessCutoffs(List<Long> cutoffs) -> latenessCutoffs = cutoffs;
            case ShuffleMessage.OutputLag lag -> outputLags.add(lag);
            case ShuffleMessage.CheckpointSummary summary -> progress = summary.progress();
            case ShuffleMessage.Events unexpected -> throw createUnexpectedMessageException(unexpected);
            case ShuffleMessage.Rows unexpected -> throw createUnexpectedMessageException(unexpected);
            case ShuffleMessage.PartialAggregates unexpected -> throw createUnexpectedMessageException(unexpected);
            case ShuffleMessage.Progress unexpected -> throw createUnexpectedMessageException(unexpected);
            case ShuffleMessage.Counters unexpected -> throw createUnexpectedMessageException(unexpected);
        }
    }

    private static IllegalStateException createUnexpectedMessageException(ShuffleMessage message) {
        return new IllegalStateException(
                "Unexpected shuffle message type " + message.getClass().getSimpleName() + " in the outbox stage.");
    }

    @Override
    public void prepareCheckpoint(long checkpointId) {
        Map<Integer, Long> watermarkByMetricIndex = new HashMap<>();
        Map<String, Long> watermarkByName = new TreeMap<>();
        for (ShuffleMessage.OutputLag lag : outputLags) {
            if (lag.checkpointId() == checkpointId) {
                watermarkByMetricIndex.merge(lag.metricIndex(), lag.watermark(), Math::min);
                watermarkByName.merge(metrics.get(lag.metricIndex()).metric().name(), lag.watermark(), Math::min);
            }
        }
        outputLags.clear();
        topNByMetricIndex.forEach((metricIndex, topN) ->
                topN.emitChangedResults(latenessCutoffs.get(metricIndex), watermarkByMetricIndex.get(metricIndex)));
        localOutput.flush();
        backfills.advance(checkpointId, watermarkByName.keySet());
        watermarkByName.keySet().removeIf(backfills::isBackfilling);
        if (progress != null && progress.checkpointId() == checkpointId) {
            localOutput.collectJournalEntry(
                    backfills.completeProgress(progress.withLaggingMetrics(watermarkByName, trailingMetricNames)));
        }
        localOutput.flush();
        outbox.prepareCheckpoint(checkpointId, backfills.listPendingIds());
    }
}
