package io.eventd.audit.model;

import io.eventd.audit.aggregate.BoundedValue;
import io.eventd.audit.scope.ResultKey;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;

/**
 * The aggregate results of one group in one window.
 *
 * @param eventCount the events that are certainly aggregated
 * @param uncertainEventCount the events that are aggregated unless they were duplicates
 * @param ambiguous whether the results depend on which of several duplicates was processed first
 */
record WindowAggregate(
        ResultKey key,
        long windowEnd,
        long eventCount,
        long uncertainEventCount,
        boolean ambiguous,
        List<BoundedValue> callResults) {
    static WindowAggregate read(ByteReader row) {
        WindowAggregate aggregate = new WindowAggregate(
                ResultKey.read(row),
                row.readSigned(),
                row.readSigned(),
                row.readSigned(),
                row.readBoolean(),
                new ArrayList<>());
        while (row.hasRemaining()) {
            aggregate.callResults.add(BoundedValue.read(row));
        }
        return aggregate;
    }

    /** Must be the last part of {@code row}. */
    ByteWriter write(ByteWriter row) {
        key.write(row).writeSigned(windowEnd);
        row.writeSigned(eventCount);
        row.writeSigned(uncertainEventCount);
        row.writeBoolean(ambiguous);
        callResults.forEach(call -> call.write(row));
        return row;
    }
}
