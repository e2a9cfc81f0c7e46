package io.eventd.engine.ingest;

import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.event.SchemaPendingException;
import io.eventd.core.result.RejectedException;
import io.eventd.engine.localagg.EventOutcomeRecorder;
import io.eventd.engine.localagg.SourceContext;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.util.List;
import java.util.Set;

/** Passes each event of one source's records to its {@link EventIngester}. */
public final class RecordProcessor {
    private final Event event;
    private final EventDecoder decoder;
    private final EventOutcomeRecorder outcomeRecorder;
    private final EventIngester ingester;

    RecordProcessor(SourceContext context) {
        event = context.compiled().createEvent();
        decoder = context.decoder();
        outcomeRecorder = context.outcomeRecorder();
        ingester = context.source().isTable() ? new TableIngester(context) : new StreamIngester(context);
    }

    /**
     * Names the backfills that are still reading the partition of the next live records. A table needs each partition's changes
     * in order, so their instances of it do not receive these records: such a backfill reads on until it reaches live input.
     */
    void setUnreadBackfills(Set<Long> backfillIds) {
        ingester.setUnreadBackfills(backfillIds);
    }

    /** The reusable event, into which the caller loads each record before it calls {@link #processRecord}. */
    public Event event() {
        return event;
    }

    /** Returns the names of the {@link Event#headers} that the caller must load. */
    public List<String> getHeaderNames() {
        return decoder.getHeaderNames();
    }

    /**
     * Processes all events of the record in {@link #event()}, which is from the partition of {@code streamTime}.
     *
     * @param snapshotEndOffset the partition's records before this offset are a table's snapshot
     * @throws SchemaPendingException if the record has had no effect, and must be processed again later
     */
    public void processRecord(PartitionStreamTime streamTime, long snapshotEndOffset) {
        long recordTimestamp = event.timestamp;
        do {
            event.timestamp = recordTimestamp;
            ingester.ingestEvent(event, streamTime, snapshotEndOffset);
        } while (event.advanceToNextEvent());
    }

    /** Starts the schema lookup for the record in {@link #event()}, without processing it. */
    public void prefetchSchema() {
        try {
            decoder.decode(event);
        } catch (RejectedException | SchemaPendingException ignored) {
            // The outcome counts when the record is processed.
        }
    }

    void flush() {
        ingester.flush();
        outcomeRecorder.flush();
    }
}
