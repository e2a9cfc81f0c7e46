package io.eventd.engine.dedupe;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.event.Event;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.engine.localagg.EventOutcomeRecorder;
import io.eventd.engine.localagg.LocalAggregation;
import io.eventd.engine.localagg.SourceContext;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Drops the duplicate events of one source, and pre-aggregates the rest. */
final class SourceDeduplicator {
    private static final int PREFETCH_BATCH_SIZE = 64;

    private final boolean rejectsLateEvents;
    private final long expiryTime;
    private final long retentionMillis;
    private final DedupeStateStore idStore;
    private final Event event;
    private final EventOutcomeRecorder outcomeRecorder;
    private final LocalAggregation localAggregation;

    /** Null for the events of a backfill. */
    private final @Nullable CutoverDeduplicator cutover;

    private final EventSerializer serializer;
    private final int[] idHashes = new int[PREFETCH_BATCH_SIZE];
    private final ByteReader lookahead = new ByteReader();

    // The current entry, whose time is in the event.
    private final ByteReader id = new ByteReader();
    private final ByteReader serializedEvent = new ByteReader();
    private long entryStreamTime;

    SourceDeduplicator(SourceContext context, DedupeStateStore idStore, @Nullable CutoverDeduplicator cutover) {
        DefinitionEpoch epoch = context.job().epoch();
        rejectsLateEvents = !context.acceptsLateEvents();
        expiryTime = epoch.getDedupeExpiryTime(context.source().config());
        retentionMillis = epoch.getDedupeRetentionMillis(context.source().config());
        this.idStore = idStore;
        this.cutover = cutover;
        serializer = new EventSerializer(context.source().topics());
        event = context.compiled().createEvent();
        outcomeRecorder = context.outcomeRecorder();
        localAggregation = context.createAggregation();
    }

    /** Reads the entries that {@link DedupeKeyPartitioner} wrote. */
    void processEvents(int keyGroup, ByteReader entries) {
        while (entries.hasRemaining()) {
            int entryCount = prefetchIds(keyGroup, lookahead.wrap(entries));
            for (int index = 0; index < entryCount; index++) {
                readEntry(entries);
                processEntry(keyGroup, idHashes[index]);
            }
        }
    }

    /** Fills {@link #idHashes} for the next entries, and returns their count. */
    private int prefetchIds(int keyGroup, ByteReader entries) {
        int entryCount = 0;
        while (entryCount < idHashes.length && entries.hasRemaining()) {
            readEntry(entries);
            idHashes[entryCount++] = idStore.computeHash(keyGroup, id);
        }
        idStore.prefetchIds(keyGroup, idHashes, entryCount, event.eventTime);
        return entryCount;
    }

    private void readEntry(ByteReader entries) {
        entries.readBlock(id);
        event.eventTime = entries.readSigned();
        entryStreamTime = event.eventTime + entries.readSigned();
        entries.readBlock(serializedEvent);
    }

    private void processEntry(int keyGroup, int idHash) {
        long retentionCutoff = Math.max(expiryTime, entryStreamTime - retentionMillis);
        boolean isLate = rejectsLateEvents && event.eventTime <= retentionCutoff;
        if (!isLate && idStore.isDuplicate(keyGroup, id, idHash, event.eventTime)) {
            outcomeRecorder.recordDuplicate();
            return;
        }
        serializer.readEvent(serializedEvent, event);
        if (isLate) {
            outcomeRecorder.recordRejected(
                    event,
                    new RejectedException(
                            RejectionReason.LATE,
                            "event time " + Instant.ofEpochMilli(event.eventTime)
                                    + " is too late for dedupe: ids are retained only after "
                                    + Instant.ofEpochMilli(retentionCutoff)));
        } else if (cutover == null
                ? localAggregation.processEvent(event, entryStreamTime)
                : cutover.processEvent(keyGroup, id, idHash, event, entryStreamTime, localAggregation)) {
            idStore.addId(keyGroup, id, idHash, event.eventTime);
        }
    }

    void flush() {
        localAggregation.flush();
        outcomeRecorder.flush();
    }

    /** Returns the time before which live input accepts no event at {@code streamTime}. */
    long computeMinEventTime(long streamTime) {
        // At the end of bounded input the whole state is discarded, so expiring each id would be wasted work.
        return streamTime == CheckpointProgress.MAX_TIME ? CheckpointProgress.MIN_TIME : streamTime - retentionMillis;
    }
}
