package io.eventd.core.stream;

import io.eventd.core.event.Event;

/** The start of every chain, in which the event is the only row. */
final class SingleRowCursor implements RowCursor {
    private boolean hasRow;

    @Override
    public void rewind() {
        hasRow = true;
    }

    @Override
    public boolean advance(Event event) {
        boolean hadRow = hasRow;
        hasRow = false;
        return hadRow;
    }
}
