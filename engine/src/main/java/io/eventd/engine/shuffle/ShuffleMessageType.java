package io.eventd.engine.shuffle;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import tools.jackson.databind.json.JsonMapper;

/**
 * The type tag of an encoded {@link ShuffleMessage}. Both ends of a shuffle run the same build, so it is the ordinal.
 */
enum ShuffleMessageType {
    EVENTS,
    ROWS,
    PARTIAL_AGGREGATES,
    PROGRESS,
    COUNTERS,
    TOP_N_PARTIALS,
    LATENESS_CUTOFFS,
    OUTPUT_LAG,
    CHECKPOINT_SUMMARY,
    OUTPUT_RECORDS;

    private static final ShuffleMessageType[] VALUES = values();

    static ShuffleMessageType read(ByteReader in) {
        return VALUES[in.readByte()];
    }

    @SuppressWarnings("EnumOrdinal") // Never stored.
    ByteWriter beginHeader() {
        ByteWriter header = new ByteWriter();
        header.write(ordinal());
        return header;
    }

    /** Encodes a whole message whose body is JSON, for the types that are sent once per checkpoint. */
    byte[] encodeJsonMessage(int keyGroup, Record body) {
        return encodeMessage(keyGroup, encodeJsonBody(body));
    }

    static byte[] encodeJsonBody(Record body) {
        return JsonMapper.shared().writeValueAsBytes(body);
    }

    byte[] encodeMessage(int keyGroup, byte[] body) {
        ByteWriter message = new ByteWriter();
        message.write(keyGroup);
        message.write(beginHeader().toByteArray());
        message.write(body);
        return message.toByteArray();
    }

    static <T extends Record> T readJsonBody(ByteReader in, Class<T> type) {
        return JsonMapper.shared().readValue(in.array(), in.position(), in.remaining(), type);
    }
}
