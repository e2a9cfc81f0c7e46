package io.eventd.engine.ingest;

import io.eventd.core.event.Event;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.util.Set;

/** Decodes one event of a record, advances its partition's stream time, and passes it on or rejects it. */
sealed interface EventIngester permits StreamIngester, TableIngester {
    void ingestEvent(Event event, PartitionStreamTime streamTime, long snapshotEndOffset);

    /** See {@link RecordProcessor#setUnreadBackfills}. */
    default void setUnreadBackfills(Set<Long> backfillIds) {}

    void flush();
}
