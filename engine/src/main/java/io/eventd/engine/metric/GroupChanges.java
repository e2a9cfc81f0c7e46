package io.eventd.engine.metric;

import java.util.function.IntConsumer;

/** The groups of one key group that changed at a barrier. */
public interface GroupChanges {
    /** Contains the updated groups, and possibly unchanged ones. */
    GroupTable table();

    void forEachChangedGroup(IntConsumer action);

    /** The result is negative if more events expired than were added. */
    long getAddedEventCount(int groupIndex);

    /** The result is negative if more rows were removed than added. */
    long getAddedRowCount(int groupIndex);
}
