package io.eventd.engine.ingest;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.event.TableChange;
import io.eventd.core.result.RejectedException;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.localagg.EventOutcomeRecorder;
import io.eventd.engine.localagg.RowPartitioner;
import io.eventd.engine.localagg.SourceContext;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decodes a table's events, and sends their changes to the table's operator. */
final class TableIngester implements EventIngester {
    /** No event of a table is late. */
    private static final long LATENESS_HORIZON_MILLIS = Long.MAX_VALUE / 2;

    private final boolean boundedInput;
    private final boolean hasTimeField;
    private final EventDecoder decoder;
    private final EventOutcomeRecorder outcomeRecorder;

    /** Empty if nothing reads the table. */
    private final List<TableInstance> instances;

    /** Those of the instances that receive the current partition's changes. */
    private RowPartitioner[] partitioners;

    private final ByteReader keyView = new ByteReader();

    /** @param backfill null if the instance's metrics have none */
    private record TableInstance(
            RowPartitioner partitioner, @Nullable BackfillPlan backfill) {}

    TableIngester(SourceContext context) {
        JobSpec job = context.job();
        boundedInput = job.mode() != InputMode.STREAM;
        hasTimeField = context.compiled().timeField() != null;
        decoder = context.decoder();
        outcomeRecorder = context.outcomeRecorder();
        instances = context.compiled().consumers().keyedInputs().stream()
                .map(input -> new TableInstance(
                        new RowPartitioner(job.plan(), input, context.downstream()),
                        BackfillPlan.findForOperator(job, input.operator())))
                .toList();
        partitioners = selectPartitioners(Set.of());
    }

    @Override
    public void setUnreadBackfills(Set<Long> backfillIds) {
        partitioners = selectPartitioners(backfillIds);
    }

    private RowPartitioner[] selectPartitioners(Set<Long> unreadBackfillIds) {
        return instances.stream()
                .filter(instance -> instance.backfill() == null
                        || !unreadBackfillIds.contains(instance.backfill().id()))
                .map(TableInstance::partitioner)
                .toArray(RowPartitioner[]::new);
    }

    @Override
    public void ingestEvent(Event event, PartitionStreamTime streamTime, long snapshotEndOffset) {
        event.getTableChange().inSnapshot = event.offset < snapshotEndOffset;
        try {
            if (!decoder.decode(event)) {
                outcomeRecorder.recordSkipped();
                return;
            }
        } catch (RejectedException rejection) {
            outcomeRecorder.recordRejected(event, rejection);
            if (event.getTableChange().hasKey) {
                sendChange(event);
            }
            return;
        }
        // The Kafka timestamp of a deletion says nothing about how far time.field has advanced.
        if (event.weight > 0 || !hasTimeField) {
            advanceStreamTime(event, streamTime);
        }
        sendChange(event);
        outcomeRecorder.recordAccepted(!instances.isEmpty());
    }

    private void advanceStreamTime(Event event, PartitionStreamTime streamTime) {
        try {
            streamTime.advanceForEvent(event, boundedInput ? -1 : event.timestamp, LATENESS_HORIZON_MILLIS);
        } catch (RejectedException futureTime) {
            // A version may apply from a future time, such as a price from next month.
        }
    }

    private void sendChange(Event event) {
        TableChange change = event.getTableChange();
        if (change.hasPreviousKey) {
            long rowTime = event.eventTime;
            event.eventTime = event.timestamp;
            sendRow(change.previousKey, -1, event);
            event.eventTime = rowTime;
        }
        sendRow(change.key, event.weight, event);
    }

    private void sendRow(ByteWriter key, int weight, Event event) {
        for (RowPartitioner partitioner : partitioners) {
            partitioner.sendTableRow(keyView.wrap(key.array(), 0, key.size()), weight, event);
        }
    }

    @Override
    public void flush() {
        instances.forEach(instance -> instance.partitioner().flush());
    }
}
