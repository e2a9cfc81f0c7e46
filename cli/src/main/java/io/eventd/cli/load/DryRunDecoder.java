package io.eventd.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.result.RejectedException;
import io.eventd.formats.InputFormats;
import io.eventd.formats.spi.FileRecord;
import io.eventd.kafka.ConsumerRecordAdapter;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Decodes records locally, as the aggregator would if they were sent now. */
public final class DryRunDecoder {
    private final EventDecoder decoder;
    private final Event event;
    private final long recordTimestamp = System.currentTimeMillis();

    public DryRunDecoder(CompiledSource source) {
        this(InputFormats.createDecoder(source), source.createEvent());
    }

    public DryRunDecoder(EventDecoder decoder, Event event) {
        this.decoder = decoder;
        this.event = event;
    }

    /**
     * Returns the record's first event, which the next call overwrites, or null if the record is blank.
     *
     * @throws io.eventd.core.result.RejectedException if the record would be a dead letter for every metric
     */
    public @Nullable Event decode(String topic, FileRecord record) {
        loadRecord(topic, record);
        return decoder.decode(event) ? event : null;
    }

    /** Passes each event of the record to {@code eventHandler}, which may reject it too. Returns their count. */
    public int decodeAll(
            String topic,
            FileRecord record,
            Consumer<Event> eventHandler,
            BiConsumer<Event, RejectedException> rejectionHandler) {
        loadRecord(topic, record);
        return decodeEvents(eventHandler, rejectionHandler);
    }

    /** Like the method for a file's record. */
    public int decodeAll(
            ConsumerRecord<byte[], byte[]> record,
            Consumer<Event> eventHandler,
            BiConsumer<Event, RejectedException> rejectionHandler) {
        ConsumerRecordAdapter.loadEvent(record, event);
        event.timestamp = record.timestamp() < 0 ? recordTimestamp : record.timestamp();
        return decodeEvents(eventHandler, rejectionHandler);
    }

    private int decodeEvents(Consumer<Event> eventHandler, BiConsumer<Event, RejectedException> rejectionHandler) {
        do {
            try {
                if (decoder.decode(event)) {
                    eventHandler.accept(event);
                }
            } catch (RejectedException rejection) {
                rejectionHandler.accept(event, rejection);
            }
        } while (event.advanceToNextEvent());
        return event.eventIndex + 1;
    }

    private void loadRecord(String topic, FileRecord record) {
        event.topic = topic;
        event.timestamp = recordTimestamp;
        event.setValue(record.value());
        event.headers.set(RecordHeaders.LAYOUT, record.layoutHeader());
    }

    /** Returns the bytes of an event for display: decoded if it is binary and that is possible. */
    public byte[] getDisplayValue(Event rejected) {
        String json = decoder.renderJson(rejected);
        return json == null ? Objects.requireNonNullElse(rejected.copyValue(), new byte[0]) : json.getBytes(UTF_8);
    }
}
