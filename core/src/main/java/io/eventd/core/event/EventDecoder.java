package io.eventd.core.event;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes the record in an {@link Event} into its fields and event time. Not thread-safe. */
public interface EventDecoder {
    /**
     * Sets every field and the event time. A record may hold several events, so after each call, even one that rejects
     * the event, callers repeat it while {@link Event#advanceToNextEvent} returns true.
     *
     * @return false for a tombstone, a blank record or an empty array, which is not an event
     * @throws io.eventd.core.result.RejectedException if the record is malformed, is too large or has no valid event
     *     time
     * @throws SchemaPendingException if the decoder is non-blocking and lacks the record's schema
     */
    boolean decode(Event event);

    /** Returns the names of the {@link Event#headers} that {@link #decode} reads. Callers need not load others. */
    List<String> getHeaderNames();

    /** Returns a binary record as JSON, without blocking. Returns null for text, and if it cannot be decoded now. */
    @Nullable
    String renderJson(Event event);
}
