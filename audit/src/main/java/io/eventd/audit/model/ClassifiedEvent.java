package io.eventd.audit.model;

import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.sort.OrderedEncoding;
import io.eventd.audit.trace.TracedRow;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.result.RejectionReason;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of an event, assuming that it is not a duplicate.
 *
 * @param time its event time, or its Kafka timestamp if it has none
 * @param deadLetter the result of {@link #formatDeadLetter}; null if no metric rejects it
 * @param accepted true if it has had an input, even one that {@link #removeInputsOf} has removed
 * @param inputs one for each row that a metric aggregates or a keyed operator accepts
 * @param tracedRows its rows in the result that {@code explain} traces
 */
public record ClassifiedEvent(
        EventPosition position,
        long time,
        @Nullable String deadLetter,
        boolean accepted,
        List<ConsumerInput> inputs,
        List<TracedRow> tracedRows) {
    public enum EventOutcome {
        COUNTED,
        FILTERED,
        DUPLICATE,
        DEAD_LETTER,
        SKIPPED,
        /** A subset of {@link #DEAD_LETTER}: rejected by some metrics and aggregated by others. */
        PARTLY_COUNTED
    }

    public static String formatDeadLetter(RejectionReason reason, Collection<String> metrics) {
        return reason.label() + " for " + metrics.stream().sorted().toList();
    }

    static ClassifiedEvent read(ByteReader row) {
        long time = OrderedEncoding.readLong(row);
        EventPosition position = EventPosition.read(row);
        String deadLetter = row.readBoolean() ? row.readString() : null;
        List<TracedRow> tracedRows = new ArrayList<>();
        for (int remaining = row.readSize(); remaining > 0; remaining--) {
            tracedRows.add(TracedRow.read(row));
        }
        List<ConsumerInput> inputs = new ArrayList<>();
        while (row.hasRemaining()) {
            inputs.add(ConsumerInput.read(row));
        }
        return new ClassifiedEvent(position, time, deadLetter, !inputs.isEmpty(), inputs, tracedRows);
    }

    /** Must be the last part of {@code row}. Sorts by time. */
    ByteWriter write(ByteWriter row) {
        OrderedEncoding.writeLong(row, time);
        position.write(row).writeBoolean(deadLetter != null);
        if (deadLetter != null) {
            row.writeString(deadLetter);
        }
        row.writeUnsigned(tracedRows.size());
        tracedRows.forEach(traced -> traced.write(row));
        inputs.forEach(input -> input.write(row));
        return row;
    }

    EventOutcome getOutcome() {
        if (deadLetter != null) {
            return EventOutcome.DEAD_LETTER;
        }
        return accepted ? EventOutcome.COUNTED : EventOutcome.FILTERED;
    }

    boolean hasOutcome(EventOutcome outcome) {
        return outcome == EventOutcome.PARTLY_COUNTED ? deadLetter != null && accepted : outcome == getOutcome();
    }

    /** Returns true if later events with the same id are duplicates of this one. */
    boolean storesDedupeId() {
        return deadLetter == null || accepted;
    }

    /** Returns only what it supplies to {@code consumers}, without its dead letter. */
    ClassifiedEvent retainInputsOf(SourceConsumers consumers) {
        return new ClassifiedEvent(
                position,
                time,
                null,
                accepted,
                inputs.stream().filter(consumers::ownsInput).toList(),
                consumers.findTracer().isPresent() ? tracedRows : List.of());
    }

    /** Returns a copy with the same outcome, which supplies nothing to {@code consumers}. */
    ClassifiedEvent removeInputsOf(SourceConsumers consumers) {
        return new ClassifiedEvent(
                position,
                time,
                deadLetter,
                accepted,
                inputs.stream().filter(input -> !consumers.ownsInput(input)).toList(),
                consumers.findTracer().isPresent() ? List.of() : tracedRows);
    }
}
