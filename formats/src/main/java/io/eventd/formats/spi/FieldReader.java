package io.eventd.formats.spi;

import io.eventd.core.Limits;
import io.eventd.core.event.Event;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;

/** Decodes the pipeline's fields from records of one format. Not thread-safe. */
public interface FieldReader {
    /**
     * Sets every field of {@code event} from its record value.
     *
     * @return false for a tombstone or a blank record
     * @throws io.eventd.core.result.RejectedException if the record is malformed or too large
     */
    boolean readFields(Event event);

    static void checkEventSize(int sizeBytes) {
        if (sizeBytes > Limits.MAX_EVENT_BYTES) {
            throw new RejectedException(
                    RejectionReason.TOO_LARGE, "the event is larger than " + (Limits.MAX_EVENT_BYTES >> 20) + " MiB");
        }
    }
}
