package io.eventd.audit.model;

import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.sort.OrderedEncoding;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.List;

/**
 * An {@link AggregateInput} in a form that sorts by metric, group, event time, input position, origin, lineage and row index.
 *
 * @param key holds the event time as its window start
 */
record SortedAggregateInput(
        ResultKey key, EventPosition position, Certainty certainty, long skippedWindowCount, ByteReader arguments) {
    enum Certainty {
        CERTAIN,
        /**
         * One of several identical duplicates is aggregated, so its order among events with the same time is unknown.
         */
        ORDER_UNKNOWN,
        POSSIBLE_DUPLICATE
    }

    private static final Certainty[] CERTAINTIES = Certainty.values();

    @SuppressWarnings("EnumOrdinal") // The rows do not outlive the process.
    static ByteWriter write(
            long time,
            EventPosition position,
            List<Long> lineage,
            AggregateInput input,
            Certainty certainty,
            ByteWriter row) {
        new ResultKey(input.ownerIndex(), input.group(), time).write(row);
        OrderedEncoding.writeLong(position.write(row), input.originIndex());
        OrderedEncoding.writeLongs(row, lineage);
        OrderedEncoding.writeLong(row, input.rowIndex());
        row.write(certainty.ordinal());
        row.writeSigned(input.skippedWindowCount());
        row.write(input.arguments());
        return row;
    }

    static SortedAggregateInput read(ByteReader row) {
        ResultKey key = ResultKey.read(row);
        EventPosition position = EventPosition.read(row);
        OrderedEncoding.readLong(row);
        OrderedEncoding.readLongs(row);
        OrderedEncoding.readLong(row);
        return new SortedAggregateInput(key, position, CERTAINTIES[row.readByte()], row.readSigned(), row);
    }

    long eventTime() {
        return key.windowStart();
    }
}
