package io.eventd.engine.graph;

import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.engine.dedupe.DedupeStage;
import io.eventd.engine.stage.KeyedStage;
import io.eventd.engine.streams.StreamStage;
import io.eventd.engine.window.WindowStage;
import java.util.ArrayList;
import java.util.List;

/**
 * The stages between the intake and the outbox, which every job has. Flink runs each as one operator.
 *
 * @param keyedStages in dataflow order; a shuffle by key group precedes each
 */
public record StageGraph(List<Vertex> keyedStages) {
    /** One keyed stage. Flink stores its state under {@code uid}, which must therefore never change. */
    public record Vertex(String uid, KeyedStage.Factory<byte[]> factory) {}

    /**
     * All sources share one dedupe stage, the keyed operators of each depth one stream stage, and all metrics one window
     * stage. A stage remains after an upgrade has removed its last use, because Flink does not restore a snapshot with
     * state for a missing operator.
     */
    public static StageGraph of(DefinitionHistory definitions) {
        List<Vertex> stages = new ArrayList<>();
        if (definitions.hasUsedDedupe()) {
            stages.add(new Vertex("dedupe", DedupeStage::new));
        }
        DefinitionEpoch epoch = definitions.currentEpoch();
        int maxDepth = Math.max(
                epoch.operators().previousMaxDepth(), PipelinePlan.of(epoch).maxDepth());
        for (int depth = 1; depth <= maxDepth; depth++) {
            stages.add(createStreamVertex(depth));
        }
        stages.add(new Vertex("windows", WindowStage::new));
        return new StageGraph(List.copyOf(stages));
    }

    private static Vertex createStreamVertex(int depth) {
        return new Vertex("streams-" + depth, (context, downstream) -> new StreamStage(depth, context, downstream));
    }
}
