package io.eventd.formats.spi;

import io.eventd.core.event.Event;

/** Formats whole records of a binary format for display. Not thread-safe. */
public interface RecordRenderer {
    /**
     * Returns the value of {@code event}, with all its fields, as JSON.
     *
     * @throws io.eventd.core.result.RejectedException if the record cannot be decoded
     * @throws io.eventd.core.event.SchemaPendingException if its schema has not been fetched yet
     */
    String renderJson(Event event);
}
