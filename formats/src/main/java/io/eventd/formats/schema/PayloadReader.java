package io.eventd.formats.schema;

import io.eventd.core.event.Event;

/** Decodes the pipeline's fields from the payloads of one writer schema. Not thread-safe. */
public interface PayloadReader {
    /**
     * Sets every field of {@code event} from the given range.
     *
     * @throws io.eventd.core.result.RejectedException if the payload is corrupt or exceeds a limit
     */
    void readPayload(byte[] bytes, int start, int end, Event event);
}
