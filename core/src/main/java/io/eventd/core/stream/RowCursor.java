package io.eventd.core.stream;

import io.eventd.core.event.Event;

/**
 * Iterates over the rows that a chain of stateless steps derives from one event. A row is never materialized: the
 * expressions of the chain's {@link RowStream} read the row at which the cursor is positioned. Consumers share a cursor,
 * so each must finish or abandon its iteration before the next one starts.
 */
public interface RowCursor {
    /** Positions the cursor before the first row of the current event. */
    void rewind();

    /**
     * Moves to the next row, and returns false if there is none.
     *
     * @throws io.eventd.core.result.RejectedException if a step cannot be evaluated
     */
    boolean advance(Event event);
}
