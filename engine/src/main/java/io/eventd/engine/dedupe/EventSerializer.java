package io.eventd.engine.dedupe;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Serializes the events of one source for the dedupe shuffle. It includes the decoded fields, so that the receiver decodes
 * nothing and never waits for a schema, and the raw value, which only a dead letter reads.
 */
final class EventSerializer {
    private final List<String> topics;
    private final Map<String, Integer> indexByTopic = new HashMap<>();

    /** All but the raw value, so that its length can precede it. */
    private final ByteWriter attributes = new ByteWriter();

    private ByteBuffer valueView = ByteBuffer.allocate(0);

    EventSerializer(List<String> topics) {
        this.topics = topics;
        topics.forEach(topic -> indexByTopic.put(topic, topics.indexOf(topic)));
    }

    /** Writes one block, which omits the event time. */
    void writeEvent(Event event, ByteWriter out) {
        attributes.clear().writeUnsigned(Objects.requireNonNull(indexByTopic.get(event.topic)));
        attributes.writeUnsigned(event.partition);
        attributes.writeUnsigned(event.offset);
        attributes.writeUnsigned(event.eventIndex);
        attributes.writeSigned(event.timestamp);
        attributes.writeBoolean(event.key != null);
        if (event.key != null) {
            attributes.writeBlock(event.key);
        }
        event.headers.forEach(this::writeHeader);
        attributes.writeBoolean(false);
        for (int fieldIndex = 0; fieldIndex < event.getFieldCount(); fieldIndex++) {
            event.getField(fieldIndex).writeTyped(attributes);
        }
        ByteBuffer value = event.value;
        attributes.writeBoolean(value != null);
        int valueLength = value == null ? 0 : value.remaining();
        out.writeUnsigned(attributes.size() + valueLength);
        out.write(attributes.array(), 0, attributes.size());
        if (value != null) {
            out.write(value.array(), value.arrayOffset() + value.position(), valueLength);
        }
    }

    /** Reads the content of the block that {@link #writeEvent} wrote. The event's value is a view of it. */
    void readEvent(ByteReader in, Event event) {
        event.topic = topics.get(in.readSize());
        event.partition = in.readSize();
        event.offset = in.readUnsigned();
        event.eventIndex = in.readSize();
        event.timestamp = in.readSigned();
        event.key = in.readBoolean() ? in.readBlock() : null;
        event.headers.clear();
        while (in.readBoolean()) {
            event.headers.set(in.readString(), in.readBlock());
        }
        for (int fieldIndex = 0; fieldIndex < event.getFieldCount(); fieldIndex++) {
            event.getField(fieldIndex).read(in);
        }
        event.beginRecord(in.readBoolean() ? viewRemaining(in) : null);
    }

    private void writeHeader(String name, byte[] value) {
        attributes.writeBoolean(true);
        attributes.writeString(name);
        attributes.writeBlock(value);
    }

    @SuppressWarnings({"ReferenceEquality", "ByteBufferBackingArray"}) // The view is reused only for the same array.
    private ByteBuffer viewRemaining(ByteReader in) {
        if (valueView.array() != in.array()) {
            valueView = ByteBuffer.wrap(in.array());
        }
        return valueView.limit(in.position() + in.remaining()).position(in.position());
    }
}
