package io.eventd.engine.local;

import io.eventd.core.config.Pipeline;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.stored.JournalCodec;
import io.eventd.core.upgrade.UpgradePlanner;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import io.eventd.engine.ingest.IngestStage;
import io.eventd.engine.ingest.RecordProcessor;
import io.eventd.engine.outbox.SinkElement;
import io.eventd.engine.output.OutputRecord;
import io.eventd.engine.output.OutputTopic;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.stage.OutputLimits;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.HeapKeyValueStore;
import io.eventd.engine.state.StageState;
import io.eventd.engine.watermark.ReaderProgress;
import io.eventd.engine.watermark.SourceProgress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A job on bounded input, which runs on the calling thread with a parallelism of 1. */
public final class LocalJob {
    private static final KeyGroupAssignment ALL_KEY_GROUPS = new KeyGroupAssignment(0, 1);

    /**
     * Each checkpoint scans all windows that are still due, so few checkpoints must compute all results. Those wait in
     * the outbox's state, and small transactions bound the output that is buffered elsewhere.
     */
    private static final OutputLimits OUTPUT_LIMITS = new OutputLimits(2_000_000, 16 << 20);

    private final JobSpec job;
    private final PipelinePlan plan;
    private final Consumer<OutputRecord> output;
    private final LocalStages stages;
    private final IngestStage ingestStage;
    private final List<LocalPartition> partitions = new ArrayList<>();
    private final List<SinkElement> transaction = new ArrayList<>();
    private @Nullable CheckpointProgress committedProgress;
    private boolean hasBacklog;

    /**
     * @param stateSizeListener receives each change of the size of the keyed state in bytes
     * @param output receives the results and the dead letters, in the order in which Kafka would
     */
    public LocalJob(
            Pipeline pipeline,
            InputMode mode,
            Function<CompiledSource, EventDecoder> decoderFactory,
            LongConsumer stateSizeListener,
            Consumer<OutputRecord> output) {
        job = new JobSpec(pipeline, UpgradePlanner.planFirstStart(pipeline, List.of(), Map.of()), mode);
        plan = job.plan();
        this.output = output;
        stages = new LocalStages(
                job,
                uid -> List.of(createContext(job, decoderFactory, stateSizeListener)),
                new EmptyCommittedOutput(),
                () -> transaction::add);
        ingestStage = new IngestStage(
                job, ALL_KEY_GROUPS, (source, backfill) -> decoderFactory.apply(source), stages::processMessage);
    }

    private static StageContext createContext(
            JobSpec job, Function<CompiledSource, EventDecoder> decoderFactory, LongConsumer stateSizeListener) {
        StageState state = new StageState(
                new HeapKeyValueStore(stateSizeListener),
                new HeapKeyValueStore(stateSizeListener),
                ALL_KEY_GROUPS.firstKeyGroup(),
                ALL_KEY_GROUPS.lastKeyGroup());
        return new StageContext(
                job,
                ALL_KEY_GROUPS,
                state,
                job.toCheckpointId(0),
                OUTPUT_LIMITS,
                // The caches take fractions of this, and share the heap with the state and the output.
                Runtime.getRuntime().maxMemory() / 2,
                decoderFactory,
                endOffset -> RepairIndex.EMPTY,
                action -> CompletableFuture.completedFuture(null));
    }

    /** Each source needs at least one partition, which may stay empty. */
    public LocalPartition addPartition(String topic, int partition) {
        SourceNode source = plan.getSource(topic);
        RecordProcessor processor = ingestStage.getLiveProcessor(plan.sources().indexOf(source), Set.of());
        partitions.add(new LocalPartition(source, topic, partition, processor));
        return partitions.getLast();
    }

    /** Ends the input, and completes checkpoints until all output is emitted. */
    public EventCounters finish() {
        List<PartitionPosition> positions =
                partitions.stream().map(LocalPartition::getPosition).toList();
        List<SourceProgress> sourceProgress =
                plan.sources().stream().map(this::mergeFinalProgress).toList();
        for (long checkpointCount = 1; ; checkpointCount++) {
            long checkpointId = job.toCheckpointId(checkpointCount);
            ingestStage.prepareCheckpoint(
                    new ReaderProgress(checkpointId, positions, sourceProgress, List.of()), List.of());
            stages.prepareCheckpoint(checkpointId);
            transaction.forEach(this::commitElement);
            transaction.clear();
            if (committedProgress != null && committedProgress.isFinal() && !hasBacklog) {
                return committedProgress.counters();
            }
        }
    }

    private SourceProgress mergeFinalProgress(SourceNode source) {
        return partitions.stream()
                .filter(partition -> partition.getSource().equals(source))
                .map(LocalPartition::getFinalProgress)
                .reduce(SourceProgress.NO_PARTITIONS, SourceProgress::merge);
    }

    private void commitElement(SinkElement element) {
        switch (element) {
            case SinkElement.RecordBatch batch -> batch.decodeRecords().forEach(this::commitRecord);
            case SinkElement.TransactionEnd(CommitMarker marker, Runnable onCommitted) -> {
                hasBacklog = marker.backlog() != null;
                onCommitted.run();
            }
        }
    }

    private void commitRecord(OutputRecord record) {
        if (record.topic().containsResults() || record.topic() == OutputTopic.DEAD_LETTERS) {
            output.accept(record);
        } else if (JournalCodec.decode(record.value()) instanceof CheckpointProgress progress) {
            committedProgress = progress;
        }
    }
}
