package io.eventd.engine.output;

import io.eventd.core.bytes.ByteReader;
import java.util.ArrayList;
import java.util.List;

/** A record that {@link OutputCollector} serialized. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record OutputRecord(OutputRecordType type, byte[] key, byte[] value) {
    /** Decodes the remaining bytes of {@code batch} without moving its position. */
    public static List<OutputRecord> decodeAll(ByteReader batch) {
        List<OutputRecord> records = new ArrayList<>();
        ByteReader in = new ByteReader().wrap(batch.array(), batch.position(), batch.remaining());
        while (in.hasRemaining()) {
            records.add(new OutputRecord(OutputRecordType.ofCode(in.readByte()), in.readBlock(), in.readBlock()));
        }
        return records;
    }

    public OutputTopic topic() {
        return type.topic();
    }
}
