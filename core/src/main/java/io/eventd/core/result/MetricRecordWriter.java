package io.eventd.core.result;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.SerializableString;
import tools.jackson.core.io.SerializedString;
import tools.jackson.core.json.JsonFactory;

/** Writes the JSON of one metric's {@link MetricRecord}s without allocating them. */
public final class MetricRecordWriter implements AutoCloseable {
    /** Its generators write no separator between root values, so one generator can be reused for many. */
    public static final JsonFactory JSON_FACTORY =
            JsonFactory.builder().rootValueSeparator((String) null).build();

    private static final SerializableString METRIC = new SerializedString("metric");
    private static final SerializableString DIMENSION = new SerializedString("dimension");
    private static final SerializableString DIMENSION_VALUE = new SerializedString("dimensionValue");
    private static final SerializableString WINDOW_START = new SerializedString("windowStart");
    private static final SerializableString WINDOW_END = new SerializedString("windowEnd");
    private static final SerializableString CLOSED = new SerializedString("closed");
    private static final SerializableString GENERATION = new SerializedString("generation");
    private static final SerializableString EVENTS = new SerializedString("events");
    private static final SerializableString PAYLOAD = new SerializedString("payload");

    private final ByteWriter buffer = new ByteWriter();
    private final JsonGenerator json = JSON_FACTORY.createGenerator(ObjectWriteContext.empty(), buffer);
    private final SerializableString metric;
    private final SerializableString dimension;
    private final int generation;
    private @Nullable Long windowStart;
    private @Nullable Long windowEnd;
    private boolean closed;

    public MetricRecordWriter(String metric, String dimension, int generation) {
        this.metric = new SerializedString(metric);
        this.dimension = new SerializedString(dimension);
        this.generation = generation;
    }

    /** Sets the window of the records that follow. */
    public void setWindow(@Nullable Long start, @Nullable Long end, boolean isClosed) {
        windowStart = start;
        windowEnd = end;
        closed = isClosed;
    }

    /**
     * Returns a buffer with the record, valid until the next call.
     *
     * @param payload writes one JSON value
     */
    public ByteWriter write(ByteReader dimensionValue, long events, Consumer<JsonGenerator> payload) {
        buffer.clear();
        json.writeStartObject();
        json.writeName(METRIC).writeString(metric);
        json.writeName(DIMENSION).writeString(dimension);
        json.writeName(DIMENSION_VALUE)
                .writeUTF8String(dimensionValue.array(), dimensionValue.position(), dimensionValue.remaining());
        writeWindowBound(WINDOW_START, windowStart);
        writeWindowBound(WINDOW_END, windowEnd);
        json.writeName(CLOSED).writeBoolean(closed);
        json.writeName(GENERATION).writeNumber(generation);
        json.writeName(EVENTS).writeNumber(events);
        payload.accept(json.writeName(PAYLOAD));
        json.writeEndObject().flush();
        return buffer;
    }

    /** Returns the generator's buffers to their pool, which matters only for a short-lived writer. */
    @Override
    public void close() {
        json.close();
    }

    private void writeWindowBound(SerializableString name, @Nullable Long millis) {
        json.writeName(name);
        if (millis == null) {
            json.writeNull();
        } else {
            json.writeNumber(millis.longValue());
        }
    }
}
