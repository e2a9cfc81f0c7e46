package io.eventd.engine.ingest;

import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.StreamTimeAdjustmentBatch;
import io.eventd.core.plan.SourceNode;
import io.eventd.engine.JobSpec;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.localagg.EventDecoderFactory;
import io.eventd.engine.localagg.SourceContext;
import io.eventd.engine.output.OutputCollector;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.shuffle.ShuffleMessage;
import io.eventd.engine.watermark.ProgressReport;
import io.eventd.engine.watermark.ReaderProgress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The first stage, chained to the source reader: a {@link RecordProcessor} for each source, and one for each source of a backfill.
 * It has no checkpointed state.
 */
public final class IngestStage {
    private final JobSpec job;
    private final EventDecoderFactory decoderFactory;
    private final int readerCount;
    private final Consumer<byte[]> downstream;
    private final OutputCollector journalOutput;
    private final List<RecordProcessor> processors;

    /** By backfill id and source index. Each is created for the first record, so a complete backfill compiles nothing. */
    private final Map<Long, Map<Integer, RecordProcessor>> backfillProcessors = new HashMap<>();

    public IngestStage(
            JobSpec job,
            KeyGroupAssignment keyGroups,
            EventDecoderFactory decoderFactory,
            Consumer<byte[]> downstream) {
        this.job = job;
        this.decoderFactory = decoderFactory;
        readerCount = keyGroups.parallelism();
        this.downstream = downstream;
        journalOutput = new OutputCollector(downstream);
        processors = job.plan().sources().stream()
                .map(source -> createProcessor(source, null))
                .toList();
    }

    private RecordProcessor createProcessor(SourceNode source, @Nullable BackfillPlan backfill) {
        return new RecordProcessor(SourceContext.create(job, source, backfill, decoderFactory, downstream));
    }

    /** Returns the processor for the next live records of one partition; see {@link RecordProcessor#setUnreadBackfills}. */
    public RecordProcessor getLiveProcessor(int sourceIndex, Set<Long> unreadBackfillIds) {
        RecordProcessor processor = processors.get(sourceIndex);
        processor.setUnreadBackfills(unreadBackfillIds);
        return processor;
    }

    public RecordProcessor getBackfillProcessor(long backfillId, int sourceIndex) {
        return backfillProcessors
                .computeIfAbsent(backfillId, newId -> new HashMap<>())
                .computeIfAbsent(
                        sourceIndex,
                        newIndex -> createProcessor(
                                job.plan().sources().get(sourceIndex), BackfillPlan.of(job, backfillId)));
    }

    /** Must be called when a backfill has read a partition, so that its records are not overtaken by the later live ones. */
    public void flushBackfills() {
        backfillProcessors.values().forEach(bySource -> bySource.values().forEach(RecordProcessor::flush));
    }

    /** Called before the barrier: flushes all buffered output, then broadcasts {@code progress}. */
    public void prepareCheckpoint(ReaderProgress progress, List<StreamTimeAdjustmentBatch> adjustments) {
        flushBackfills();
        backfillProcessors
                .keySet()
                .removeIf(backfillId -> progress.backfills().stream()
                        .allMatch(source -> source.backfillId() != backfillId || source.read()));
        processors.forEach(RecordProcessor::flush);
        adjustments.forEach(journalOutput::collectJournalEntry);
        journalOutput.flush();
        ProgressReport report = new ProgressReport(readerCount, progress);
        byte[] fullBody = ShuffleMessage.Progress.encodeBody(report);
        byte[] summaryBody = ShuffleMessage.Progress.encodeBody(report.withoutPositions());
        for (int keyGroup = 0; keyGroup < CommitMarker.KEY_GROUP_COUNT; keyGroup++) {
            boolean writesJournal = keyGroup == KeyGroupAssignment.KEY_GROUP_ZERO;
            downstream.accept(ShuffleMessage.Progress.encode(keyGroup, writesJournal ? fullBody : summaryBody));
        }
    }
}
