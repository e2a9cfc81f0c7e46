package io.eventd.engine.local;

import io.eventd.core.journal.CommitMarker;
import io.eventd.engine.JobSpec;
import io.eventd.engine.graph.StageGraph;
import io.eventd.engine.outbox.CommittedOutput;
import io.eventd.engine.outbox.OutboxStage;
import io.eventd.engine.outbox.SinkElement;
import io.eventd.engine.shuffle.ShuffleMessage;
import io.eventd.engine.stage.KeyedStage;
import io.eventd.engine.stage.StageContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** The keyed stages of a job and its outbox, with method calls in place of Flink's shuffles. Not thread-safe. */
public final class LocalStages {
    public static final String OUTBOX_UID = "outbox";

    /** The subtasks of each stage, in dataflow order. */
    private final List<List<KeyedStage>> stages = new ArrayList<>();

    /**
     * @param contextFactory returns the context of each subtask of the stage with this uid
     * @param sinkFactory returns the sink of each outbox subtask, in the order of the subtasks
     */
    public LocalStages(
            JobSpec job,
            Function<String, List<StageContext>> contextFactory,
            CommittedOutput committedOutput,
            Supplier<Consumer<SinkElement>> sinkFactory) {
        for (StageGraph.Vertex vertex : StageGraph.of(job.definitions()).keyedStages()) {
            int nextStageIndex = stages.size() + 1;
            stages.add(contextFactory.apply(vertex.uid()).stream()
                    .map(context -> vertex.factory().createStage(context, message -> shuffle(nextStageIndex, message)))
                    .toList());
        }
        stages.add(new ArrayList<>());
        for (StageContext context : contextFactory.apply(OUTBOX_UID)) {
            stages.getLast().add(new OutboxStage(context, committedOutput, sinkFactory.get()));
        }
    }

    /** Receives the output of an ingest stage. */
    public void processMessage(byte[] message) {
        shuffle(0, message);
    }

    private void shuffle(int stageIndex, byte[] message) {
        List<KeyedStage> subtasks = stages.get(stageIndex);
        subtasks.get(ShuffleMessage.readKeyGroup(message) * subtasks.size() / CommitMarker.KEY_GROUP_COUNT)
                .processMessage(message);
    }

    /** Passes a barrier through all stages. Every ingest stage must have prepared the checkpoint. */
    public void prepareCheckpoint(long checkpointId) {
        stages.forEach(subtasks -> subtasks.forEach(subtask -> subtask.prepareCheckpoint(checkpointId)));
    }
}
