package io.eventd.core.metric;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.row.RowPosition;
import io.eventd.core.value.Value;
import java.util.Arrays;

/** The group key and aggregate arguments that one metric evaluated from one event. Instances are reused. */
public final class EvaluatedRow {
    final ByteWriter groupKey = new ByteWriter();

    /** Indexed by aggregate call, like {@link #accepted}. */
    final Value[][] arguments;

    final boolean[] accepted;

    /** Holds only the event's weight, time and position. */
    final Event origin = new Event(0);

    private int originIndex = CompiledConsumers.MetricConsumer.ONLY_ORIGIN;

    EvaluatedRow(AggregateCall[] calls) {
        arguments =
                Arrays.stream(calls).map(AggregateCall::createArgumentHolders).toArray(Value[][]::new);
        accepted = new boolean[calls.length];
    }

    /** The UTF-8 {@code dimensionValue}. */
    public ByteWriter groupKey() {
        return groupKey;
    }

    public long eventTime() {
        return origin.eventTime;
    }

    /** See {@link CompiledConsumers.MetricConsumer#originIndex}. */
    public EvaluatedRow setOriginIndex(int index) {
        originIndex = index;
        return this;
    }

    void copyOrigin(Event event) {
        origin.eventTime = event.eventTime;
        origin.topic = event.topic;
        origin.partition = event.partition;
        origin.offset = event.offset;
        origin.eventIndex = event.eventIndex;
        origin.rowIndex = event.rowIndex;
        origin.weight = event.weight;
        origin.lineage.clear();
        if (originIndex != CompiledConsumers.MetricConsumer.ONLY_ORIGIN) {
            RowPosition.writeNumber(originIndex, origin.lineage);
        }
        if (event.lineage.size() > 0) {
            origin.lineage.write(event.lineage.array(), 0, event.lineage.size());
        }
    }
}
