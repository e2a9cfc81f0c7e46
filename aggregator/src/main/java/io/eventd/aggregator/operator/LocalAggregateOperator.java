package io.eventd.aggregator.operator;

import io.eventd.aggregator.failure.FatalErrors;
import io.eventd.aggregator.source.AssignedPartitions;
import io.eventd.aggregator.source.SourceElement;
import io.eventd.core.FatalException;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.event.SchemaPendingException;
import io.eventd.core.journal.Backfill;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.repair.RepairIndex;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import io.eventd.engine.ingest.IngestStage;
import io.eventd.engine.ingest.RecordProcessor;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.formats.InputFormats;
import io.eventd.kafka.ConsumerRecordAdapter;
import io.eventd.kafka.RepairTopic;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Runs the {@link IngestStage}, chained to the source. It flushes its partial aggregates before each barrier. */
@SuppressWarnings("NullAway.Init") // Flink opens an operator before it uses it.
public final class LocalAggregateOperator extends AbstractStreamOperator<byte[]>
        implements OneInputStreamOperator<SourceElement, byte[]> {
    private static final long serialVersionUID = 1;

    private final JobSpec job;
    private final OperatorPlugins plugins = new OperatorPlugins();

    private transient IngestStage stage;

    /** Null until the source reader is first polled, so no record has been read either. */
    private transient @Nullable AssignedPartitions partitions;

    public LocalAggregateOperator(JobSpec job) {
        this.job = job;
    }

    @Override
    public void open() {
        plugins.open(job);
        TaskInfo task = getRuntimeContext().getTaskInfo();
        KeyGroupAssignment keyGroups =
                new KeyGroupAssignment(task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks());
        stage = new IngestStage(
                job, keyGroups, this::createDecoder, message -> output.collect(new StreamRecord<>(message)));
    }

    private EventDecoder createDecoder(CompiledSource source, @Nullable Backfill backfill) {
        RepairIndex repairs = backfill == null
                ? RepairIndex.EMPTY
                : RepairTopic.readRepairs(job.pipeline(), backfill.repairsEndOffset());
        // A stream waits for a schema registry without blocking, whereas a run on files must end.
        return job.mode() == InputMode.STREAM
                ? InputFormats.createNonBlockingDecoder(source, repairs)
                : InputFormats.createDecoder(source, repairs);
    }

    @Override
    public void close() {
        plugins.close();
    }

    @Override
    public void processElement(StreamRecord<SourceElement> element) {
        switch (element.getValue()) {
            case SourceElement.RecordBatch batch -> processBatch(batch);
            case SourceElement.BackfillEnd end -> stage.flushBackfills();
            case AssignedPartitions assigned -> partitions = assigned;
        }
    }

    private RecordProcessor selectProcessor(SourceElement.RecordBatch batch) {
        return switch (batch.route()) {
            case SourceElement.RecordRoute.Live(Set<Long> unreadBackfillIds) ->
                stage.getLiveProcessor(batch.sourceIndex(), unreadBackfillIds);
            case SourceElement.RecordRoute.ToBackfill(long backfillId) ->
                stage.getBackfillProcessor(backfillId, batch.sourceIndex());
        };
    }

    private void processBatch(SourceElement.RecordBatch batch) {
        List<ConsumerRecord<byte[], ByteBuffer>> records = batch.records();
        RecordProcessor recordProcessor = selectProcessor(batch);
        Event event = recordProcessor.event();
        String[] headerNames = recordProcessor.getHeaderNames().toArray(String[]::new);
        int processedCount = 0;
        try {
            for (ConsumerRecord<byte[], ByteBuffer> record : records) {
                ConsumerRecordAdapter.loadEvent(record, headerNames, event);
                recordProcessor.processRecord(batch.streamTime(), batch.snapshotEndOffset());
                processedCount++;
            }
        } catch (SchemaPendingException pending) {
            List<ConsumerRecord<byte[], ByteBuffer>> remaining =
                    List.copyOf(records.subList(processedCount, records.size()));
            // Looking up all ids of the batch together saves a round trip for each.
            for (ConsumerRecord<byte[], ByteBuffer> record : remaining) {
                ConsumerRecordAdapter.loadEvent(record, headerNames, event);
                recordProcessor.prefetchSchema();
            }
            batch.suspensionHandler().suspend(remaining, pending);
        } catch (FatalException fatal) {
            throw FatalErrors.suppressRestart(fatal);
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long flinkCheckpointId) {
        if (partitions != null) {
            stage.prepareCheckpoint(
                    partitions.createProgress(job.toCheckpointId(flinkCheckpointId)), partitions.drainAdjustments());
        }
    }
}
