package io.eventd.formats.json;

import io.eventd.core.Limits;
import io.eventd.core.event.Event;
import io.eventd.core.event.Utf8;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.formats.spi.FieldReader;
import io.eventd.formats.spi.WirePrefix;
import java.nio.ByteBuffer;

/** Removes the wire prefix of a JSON record and splits it into events, before it reads the fields of one. */
final class JsonRecordReader implements FieldReader {
    private static final int MAX_BATCH_EXPANSION = 100;

    private final FieldReader objectReader;

    JsonRecordReader(FieldReader objectReader) {
        this.objectReader = objectReader;
    }

    @Override
    public boolean readFields(Event event) {
        ByteBuffer value = event.value;
        if (value == null || event.isRecordSplit() || value.remaining() > Limits.MAX_EVENT_BYTES) {
            return objectReader.readFields(event);
        }
        byte[] bytes = value.array();
        int start = value.arrayOffset() + value.position();
        int end = start + value.remaining();
        int payloadStart = start < end && bytes[start] == '{' ? start : findPayloadStart(bytes, start, end);
        if (payloadStart != start) {
            event.narrowValue(payloadStart, end);
        }
        try {
            return objectReader.readFields(event);
        } catch (RejectedException notOneObject) {
            // Splitting only after a failure keeps a record of one object at a single pass.
            int[] eventBounds = JsonEventSplitter.findEventBounds(bytes, payloadStart, end);
            if (eventBounds == null) {
                throw notOneObject;
            }
            if (eventBounds.length == 0) {
                return false;
            }
            checkRepeatedBytes(event, eventBounds.length / 2, end - start);
            event.splitRecord(eventBounds);
            return objectReader.readFields(event);
        }
    }

    /**
     * Each event of a batch repeats the record's key and headers, in its fields, in the dedupe shuffle and in its dead
     * letter. The limit keeps that cost linear in the size of the record.
     */
    private static void checkRepeatedBytes(Event event, int eventCount, int valueBytes) {
        long repeatedBytes = (event.key == null ? 0 : event.key.length) + event.headers.countValueBytes();
        if (repeatedBytes * eventCount > MAX_BATCH_EXPANSION * (repeatedBytes + valueBytes)) {
            throw new RejectedException(
                    RejectionReason.TOO_LARGE,
                    "the key and headers have " + repeatedBytes + " bytes, which for " + eventCount
                            + " events is more than " + MAX_BATCH_EXPANSION + " times the size of the record");
        }
    }

    /** Returns the index after the wire prefix, or {@code start} if no prefix precedes an object or an array. */
    static int findPayloadStart(byte[] bytes, int start, int end) {
        int payloadStart = start + WirePrefix.getLength(bytes, start, end);
        int firstIndex = Utf8.skipWhitespace(bytes, payloadStart, end);
        return firstIndex < end && (bytes[firstIndex] == '{' || bytes[firstIndex] == '[') ? payloadStart : start;
    }
}
