package io.eventd.engine.streams;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.journal.OperatorMetadata;
import io.eventd.core.metric.CompiledOperator;
import io.eventd.core.metric.RowLayouts;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.OperatorReach;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.PlanProgress;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.operator.KeyedOperator;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.operator.RowBatch;
import io.eventd.engine.shuffle.ShuffleMessage;
import io.eventd.engine.stage.KeyedStage;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.watermark.NodeProgress;
import io.eventd.engine.watermark.WatermarkCombiner;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the keyed operators of one depth of the plan, and forwards all other messages. The operators advance at the
 * barrier, so a later stage has received their rows when it computes its own watermarks from the same progress.
 */
public final class StreamStage implements KeyedStage {
    /** All keyed operators share this fraction of the heap equally, in all their subtasks, which may run in one JVM. */
    private static final int BUFFER_HEAP_DIVISOR = 4;

    private final StageContext context;
    private final Consumer<byte[]> downstream;
    private final PipelinePlan plan;
    private final RowLayouts layouts;
    private final WatermarkCombiner watermarkCombiner;

    /** Keyed by the index into the plan's keyed operators. */
    private final Map<Integer, RunningOperator> operatorByIndex = new TreeMap<>();

    private final RowBatch rows = new RowBatch();
    private StreamStageState stageState;

    /** @param backfill null if the metrics downstream have none */
    private record RunningOperator(
            KeyedOperatorNode node,
            @Nullable BackfillPlan backfill,
            KeyedOperator operator,
            OperatorOutput output,
            RowOutcomeRecorder outcomeRecorder) {}

    public StreamStage(int depth, StageContext context, Consumer<byte[]> downstream) {
        this.context = context;
        this.downstream = downstream;
        plan = context.job().plan();
        layouts = context.job().rowLayouts();
        stageState = StreamStageState.restore(context);
        stageState.dropRemovedOperators(context, plan.keyedOperators());
        watermarkCombiner = new WatermarkCombiner(
                plan, context.keyGroups().firstKeyGroup(), stageState.inputs(), stageState.readBackfillIds());

        for (int index = 0; index < plan.keyedOperators().size(); index++) {
            KeyedOperatorNode node = plan.keyedOperators().get(index);
            if (node.depth() == depth) {
                operatorByIndex.put(index, createOperator(node));
            }
        }
    }

    private RunningOperator createOperator(KeyedOperatorNode node) {
        CompiledOperator compiled = new CompiledOperator(plan, node, layouts);
        BackfillPlan backfill = BackfillPlan.findForOperator(context.job(), node);
        RowOutcomeRecorder outcomeRecorder =
                new RowOutcomeRecorder(context, compiled, backfill, isRead(backfill), downstream);
        OperatorOutput output = new OperatorOutput(context, compiled, outcomeRecorder, downstream);
        OperatorContext operatorContext = new OperatorContext(
                node.stateName(),
                context.state(),
                context.keyGroups(),
                stageState.getInputProgress(node),
                new CompiledOperator(plan, node, layouts),
                context.maxHeapBytes()
                        / BUFFER_HEAP_DIVISOR
                        / plan.keyedOperators().size()
                        / context.keyGroups().parallelism(),
                output);
        return new RunningOperator(
                node, backfill, KeyedOperators.createOperator(node, plan, operatorContext), output, outcomeRecorder);
    }

    private boolean isRead(@Nullable BackfillPlan backfill) {
        return backfill == null || watermarkCombiner.backfills().isRead(backfill.id());
    }

    @Override
    public void processMessage(byte[] message) {

        switch (ShuffleMessage.decode(message)) {
            case ShuffleMessage.Rows(int keyGroup, int operatorIndex, int inputIndex, ByteReader entries) -> {
                RunningOperator running = operatorByIndex.get(operatorIndex);
                if (running == null) {
                    downstream.accept(message);
                } else {
                    running.operator().processRows(keyGroup, inputIndex, rows.wrap(entries));
                }
            }
            case ShuffleMessage.Progress progress -> {
                watermarkCombiner.addReport(progress.keyGroup(), progress::parseReport);
                downstream.accept(message);
            }
            case ShuffleMessage.Events forwarded -> downstream.accept(message);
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

        List<InputProgress> inputs = watermarkCombiner.getInputs();
        PlanProgress progress = new PlanProgress(context.job().epoch(), plan, inputs);
        Map<String, List<NodeProgress>> progressByOperator = new TreeMap<>();
        for (RunningOperator running : operatorByIndex.values()) {
            List<NodeProgress> previous = stageState.getInputProgress(running.node());
            BackfillPlan backfill = running.backfill();
            List<NodeProgress> current = backfill == null || isRead(backfill)
                    ? KeyedOperators.computeInputProgress(running.node(), progress)
                    : computeBackfillProgress(running.node(), backfill, inputs);
            // An upgrade must not move an operator's times back.
            List<NodeProgress> inputProgress = IntStream.range(0, current.size())
                    .mapToObj(inputIndex -> current.get(inputIndex).max(previous.get(inputIndex)))
                    .toList();
            running.operator().advance(inputProgress);
            if (running.outcomeRecorder().emitDeferredDeadLetters(isRead(backfill))) {
                delayBackfill(running.node(), checkpointId);
            }
            running.output().flush();
            progressByOperator.put(running.node().stateName(), inputProgress);
        }
        StreamStageState newState = new StreamStageState(
                inputs, progressByOperator, watermarkCombiner.backfills().getReadIds());
        if (!newState.equals(stageState)) {
            stageState = newState;
            stageState.save(context);
        }
    }

    /** A backfill does not complete while one of its metrics lags. */
    private void delayBackfill(KeyedOperatorNode node, long checkpointId) {
        String metricName = new OperatorReach(node).findMetricNames(plan).getFirst();
        int metricIndex = plan.metrics().stream()
                .map(metric -> metric.metric().name())
                .toList()
                .indexOf(metricName);
        new ShuffleMessage.OutputLag(checkpointId, metricIndex, MIN_TIME).broadcast(downstream);
    }

    /**
     * The watermarks of an unread backfill follow its own stream time, so that the operator's work is spread over checkpoints.
     * Nothing in it is late, so there are no final times, and those that upgrades have recorded do not apply.
     */
    private List<NodeProgress> computeBackfillProgress(
            KeyedOperatorNode node, BackfillPlan backfill, List<InputProgress> liveInputs) {
        PlanProgress progress = new PlanProgress(
                context.job().epoch(),
                new PipelinePlan(
                        plan.sources(),
                        plan.operators(),
                        plan.keyedOperators(),
                        plan.metrics(),
                        OperatorMetadata.EMPTY),
                watermarkCombiner
                        .backfills()
                        .limitInputs(
                                backfill.id(),
                                liveInputs.subList(0, plan.sources().size())));
        return KeyedOperators.computeInputProgress(node, progress).stream()
                .map(input -> new NodeProgress(input.watermark(), MIN_TIME))
                .toList();
    }
}
