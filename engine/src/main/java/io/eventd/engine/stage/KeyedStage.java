package io.eventd.engine.stage;

import io.eventd.engine.shuffle.ShuffleMessage;
import java.io.Serializable;
import java.util.function.Consumer;

/** The logic of one keyed operator, for the key groups of one subtask. */
public interface KeyedStage {
    /** Creates a stage that passes its output to {@code downstream}. */
    interface Factory<T> extends Serializable {
        KeyedStage createStage(StageContext context, Consumer<T> downstream);
    }

    /** Processes an encoded {@link ShuffleMessage}, or forwards it unchanged if it is for a later stage. */
    void processMessage(byte[] message);

    /** Called at the aligned barrier, before the snapshot. Whatever the stage emits now belongs to this checkpoint. */
    void prepareCheckpoint(long checkpointId);
}
