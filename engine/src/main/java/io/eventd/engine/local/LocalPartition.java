package io.eventd.engine.local;

import io.eventd.core.event.Event;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.core.plan.SourceNode;
import io.eventd.engine.ingest.RecordProcessor;
import io.eventd.engine.watermark.PartitionStreamTime;
import io.eventd.engine.watermark.SourceProgress;
import org.jspecify.annotations.Nullable;

/** One partition of a {@link LocalJob}'s input, which processes each record at once. A table's records are all in its snapshot. */
public final class LocalPartition {
    private static final int RECORDS_PER_CLOCK_UPDATE = 4096;

    private final SourceNode source;
    private final String topic;
    private final int partition;
    private final RecordProcessor processor;
    private final PartitionStreamTime streamTime =
            new PartitionStreamTime(PartitionStreamTime.State.INITIAL, System::currentTimeMillis);
    private long nextOffset;

    LocalPartition(SourceNode source, String topic, int partition, RecordProcessor processor) {
        this.source = source;
        this.topic = topic;
        this.partition = partition;
        this.processor = processor;
    }

    /** Processes the next record, with the current time as its timestamp. */
    public void processRecord(byte[] value, byte @Nullable [] layoutHeader) {
        Event event = processor.event();
        event.topic = topic;
        event.partition = partition;
        event.offset = nextOffset++;
        event.timestamp = System.currentTimeMillis();
        event.headers.set(RecordHeaders.LAYOUT, layoutHeader);
        event.setValue(value);
        processor.processRecord(streamTime, getSnapshotEndOffset());
        if (nextOffset % RECORDS_PER_CLOCK_UPDATE == 0) {
            // After an event in the future, the stream time keeps its wall clock until this call. No journal needs the
            // result.
            streamTime.drainAdjustments();
        }
    }

    SourceNode getSource() {
        return source;
    }

    PartitionPosition getPosition() {
        return new PartitionPosition(
                topic, partition, 0, nextOffset, streamTime.getConfirmed(), false, 0, null, getSnapshotEndOffset());
    }

    SourceProgress getFinalProgress() {
        return SourceProgress.atEndOfInput(source, streamTime);
    }

    private long getSnapshotEndOffset() {
        return source.isTable() ? nextOffset : 0;
    }
}
