package io.eventd.formats;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.repair.Repair;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.result.RejectedException;
import io.eventd.formats.spi.FieldReader;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decodes the correction of an event in place of the event. The other events of its record are unaffected. */
final class RepairingEventDecoder implements EventDecoder {
    private final RepairIndex repairs;
    private final EventDecoder sourceDecoder;
    private final EventDecoder jsonDecoder;
    private final @Nullable FieldReader batchSplitter;
    private boolean decodesJson;

    /**
     * @param jsonDecoder decodes the same fields as {@code sourceDecoder}, from the JSON form of a binary record
     * @param batchSplitter splits a record as {@code sourceDecoder} does; null if a record is always one event
     */
    RepairingEventDecoder(
            RepairIndex repairs,
            EventDecoder sourceDecoder,
            EventDecoder jsonDecoder,
            @Nullable FieldReader batchSplitter) {
        this.repairs = repairs;
        this.sourceDecoder = sourceDecoder;
        this.jsonDecoder = jsonDecoder;
        this.batchSplitter = batchSplitter;
    }

    @Override
    public boolean decode(Event event) {
        if (!event.isRecordSplit()) {
            decodesJson = false;
            if (repairs.hasRecord(event.topic, event.partition, event.offset)) {
                repairRecord(event);
            }
        }
        return (decodesJson ? jsonDecoder : sourceDecoder).decode(event);
    }

    private void repairRecord(Event event) {
        if (trySplitBatch(event)) {
            repairBatch(event);
        } else {
            findCorrection(event).ifPresent(correction -> applyCorrection(correction, event));
        }
    }

    private boolean trySplitBatch(Event event) {
        try {
            if (batchSplitter != null) {
                batchSplitter.readFields(event);
            }
        } catch (RejectedException invalidFirstEvent) {
            // The record is split before its first event is read.
        }
        return event.isRecordSplit();
    }

    /** Keeps the bounds of the original batch, so no correction changes the index of another event. */
    private void repairBatch(Event event) {
        ByteWriter batch = new ByteWriter();
        IntStream.Builder bounds = IntStream.builder();
        do {
            bounds.add(batch.size());
            batch.write(findCorrection(event)
                    .map(Repair.Correction::decodeValue)
                    .orElseGet(() -> Objects.requireNonNull(event.copyValue())));
            bounds.add(batch.size());
        } while (event.advanceToNextEvent());
        event.setValue(batch.toByteArray());
        event.splitRecord(bounds.build().toArray());
    }

    private void applyCorrection(Repair.Correction correction, Event event) {
        decodesJson = correction.decoded();
        event.setValue(correction.decodeValue());
        if (correction.timestamp() != null) {
            event.timestamp = correction.timestamp();
        }
        if (correction.keyBase64() != null) {
            event.key = Base64.getDecoder().decode(correction.keyBase64());
        }
        for (String name : getHeaderNames()) {
            String base64 = correction.headersBase64().get(name);
            if (base64 != null) {
                event.headers.set(name, Base64.getDecoder().decode(base64));
            }
        }
    }

    private Optional<Repair.Correction> findCorrection(Event event) {
        return repairs.find(event.topic, event.partition, event.offset, event.eventIndex)
                .map(Repair::correction);
    }

    @Override
    public List<String> getHeaderNames() {
        return sourceDecoder.getHeaderNames();
    }

    @Override
    public @Nullable String renderJson(Event event) {
        return decodesJson ? null : sourceDecoder.renderJson(event);
    }
}
