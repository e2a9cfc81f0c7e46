package io.eventd.engine.stage;

import io.eventd.core.event.EventDecoder;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.result.DeadLetter;
import io.eventd.engine.JobSpec;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.state.StageState;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;

/**
 * The runtime context of a keyed stage in one subtask.
 *
 * @param restoredCheckpointId the checkpoint that {@code state} is from. Without state it is the one before the first
 * @param maxHeapBytes the heap that is available to the job, of which caches and buffers take fixed fractions
 * @param repairReader returns the repairs before an offset of the repairs topic
 * @param deadLetterScanner passes each committed dead letter to its argument on another thread, and may repeat some
 */
public record StageContext(
        JobSpec job,
        KeyGroupAssignment keyGroups,
        StageState state,
        long restoredCheckpointId,
        OutputLimits outputLimits,
        long maxHeapBytes,
        Function<CompiledSource, EventDecoder> decoderFactory,
        LongFunction<RepairIndex> repairReader,
        Function<Consumer<DeadLetter>, CompletableFuture<Void>> deadLetterScanner) {

    /** Returns true if the next checkpoint is the first of the job's epoch: after a first start or an upgrade. */
    public boolean startsNewEpoch() {
        return restoredCheckpointId + 1 == job.epoch().firstCheckpointId();
    }

    /** Returns the epoch that {@code state} was written in, or the job's own if there is no state. */
    public DefinitionEpoch getRestoredEpoch() {
        List<DefinitionEpoch> epochs = job.definitions().epochs();
        return startsNewEpoch() && epochs.size() > 1 ? epochs.get(epochs.size() - 2) : job.epoch();
    }

    /** Returns true if the job starts a rollback or reprocessing, which supersedes output that is already committed. */
    public boolean discardsCommittedOutput() {
        return startsNewEpoch() && job.epoch().discardsCommittedOutput();
    }
}
