package io.eventd.cli.repair;

import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.metric.MetricRowCursor;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.formats.InputFormats;
import io.eventd.kafka.ConsumerRecordAdapter;
import java.time.Instant;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Evaluates input events as a backfill does, up to the first keyed operator. */
final class EventEvaluator {
    private final CompiledSource source;
    private final EventDecoder originalDecoder;
    private final EventDecoder repairingDecoder;

    EventEvaluator(CompiledSource source, RepairIndex repairs) {
        this.source = source;
        originalDecoder = InputFormats.createDecoder(source);
        repairingDecoder = InputFormats.createDecoder(source, repairs);
    }

    /**
     * Returns the event time after any repair. If the repair made one event into several, it is the earliest.
     *
     * @param record the whole input record, or one that holds only this event
     * @throws RejectedException if any consumer of the source rejects the event
     */
    long evaluateEvent(ConsumerRecord<byte[], byte[]> record, int eventIndex) {
        boolean isBatch = decodeOriginal(record).isRecordSplit();
        Event event = loadEvent(record);
        if (isBatch) {
            tryDecode(repairingDecoder, event);
            while (event.eventIndex < eventIndex && event.advanceToNextEvent()) {
                event.timestamp = record.timestamp();
            }
            return evaluateCurrentEvent(event);
        }
        event.eventIndex = eventIndex;
        long minTime = Long.MAX_VALUE;
        do {
            minTime = Math.min(minTime, evaluateCurrentEvent(event));
        } while (event.advanceToNextEvent());
        return minTime;
    }

    /** Like {@link #evaluateEvent}, but returns empty if the event is rejected. */
    Optional<Long> findAcceptedTime(ConsumerRecord<byte[], byte[]> record, int eventIndex) {
        try {
            return Optional.of(evaluateEvent(record, eventIndex));
        } catch (RejectedException _) {
            return Optional.empty();
        }
    }

    /** Returns the record's first event, with the fields that could be decoded. */
    Event decodeOriginal(ConsumerRecord<byte[], byte[]> record) {
        return tryDecode(originalDecoder, loadEvent(record));
    }

    Event decodeRepaired(ConsumerRecord<byte[], byte[]> record) {
        return tryDecode(repairingDecoder, loadEvent(record));
    }

    CompiledSource getSource() {
        return source;
    }

    private long evaluateCurrentEvent(Event event) {
        if (!repairingDecoder.decode(event)) {
            throw new RejectedException(RejectionReason.MALFORMED, "the value holds no event");
        }
        long maxTime = Math.min(event.timestamp < 0 ? Long.MAX_VALUE : event.timestamp, System.currentTimeMillis());
        if (event.eventTime > maxTime + Limits.MAX_FUTURE_MILLIS) {
            throw new RejectedException(
                    RejectionReason.FUTURE,
                    "event time " + Instant.ofEpochMilli(event.eventTime)
                            + " is more than an hour after timestamp or the wall clock");
        }
        if (event.weight > 0) {
            source.writeDedupeId(event, new ByteWriter());
            source.consumers().metrics().forEach(metric -> new MetricRowCursor(metric.paths()).evaluateRows(event));
            source.consumers().keyedInputs().forEach(input -> input.evaluateKeys(event));
        }
        return event.eventTime;
    }

    private Event loadEvent(ConsumerRecord<byte[], byte[]> record) {
        Event event = source.createEvent();
        ConsumerRecordAdapter.loadEvent(record, event);
        return event;
    }

    private static Event tryDecode(EventDecoder decoder, Event event) {
        try {
            decoder.decode(event);
        } catch (RejectedException _) {
            // A batch is split, and the fields are set, before the event is rejected.
        }
        return event;
    }
}
