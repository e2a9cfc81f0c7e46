package io.eventd.formats.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.event.Utf8;
import java.util.Arrays;

/**
 * Finds the two parts of Kafka Connect's {@code {"schema": ..., "payload": ...}} without parsing them. The schema is
 * usually most of a record, and equal to the previous one, so it costs one comparison. Not thread-safe.
 */
public final class ConnectWrapper {
    private static final int NOT_FOUND = -1;
    private static final byte[] SCHEMA_NAME = "\"schema\"".getBytes(UTF_8);
    private static final byte[] PAYLOAD_NAME = "\"payload\"".getBytes(UTF_8);
    private static final byte[] NULL = "null".getBytes(UTF_8);

    private byte[] bytes = {};

    /** The index of the wrapper's closing brace. */
    private int end;

    private byte[] lastSchema = NULL;
    private byte[] schema = NULL;
    private int payloadStart;
    private int payloadEnd;

    /** If the range is not a wrapper, all of it is the payload. */
    public void unwrap(byte[] record, int recordStart, int recordEnd) {
        bytes = record;
        schema = NULL;
        payloadStart = recordStart;
        payloadEnd = recordEnd;
        int start = Utf8.skipWhitespace(bytes, recordStart, recordEnd);
        end = Utf8.trimTrailingWhitespace(bytes, start, recordEnd) - 1;
        if (start < end && bytes[end] == '}' && !unwrapSchemaFirst(start)) {
            unwrapPayloadFirst(start);
        }
    }

    public int getPayloadStart() {
        return payloadStart;
    }

    public int getPayloadEnd() {
        return payloadEnd;
    }

    boolean isPayloadNull() {
        return Arrays.equals(bytes, payloadStart, payloadEnd, NULL, 0, NULL.length);
    }

    /** Returns the schema's JSON, which may be {@code null}. Consecutive equal schemas are the same array. */
    byte[] getSchema() {
        return schema;
    }

    private boolean unwrapSchemaFirst(int start) {
        int schemaStart = findValueStart(start, '{', SCHEMA_NAME);
        int schemaEnd = findSchemaEnd(schemaStart);
        int valueStart = findValueStart(schemaEnd, ',', PAYLOAD_NAME);
        if (valueStart == NOT_FOUND) {
            return false;
        }
        setSchema(schemaStart, schemaEnd);
        payloadStart = valueStart;
        payloadEnd = Utf8.trimTrailingWhitespace(bytes, valueStart, end);
        return true;
    }

    private void unwrapPayloadFirst(int start) {
        int valueStart = findValueStart(start, '{', PAYLOAD_NAME);
        int valueEnd = findObjectEnd(valueStart);
        int schemaStart = findValueStart(valueEnd, ',', SCHEMA_NAME);
        int schemaEnd = findSchemaEnd(schemaStart);
        if (isAtEnd(schemaEnd)) {
            setSchema(schemaStart, schemaEnd);
        } else if (!isAtEnd(valueEnd)) {
            return;
        }
        payloadStart = valueStart;
        payloadEnd = valueEnd;
    }

    private void setSchema(int schemaStart, int schemaEnd) {
        if (!Arrays.equals(bytes, schemaStart, schemaEnd, lastSchema, 0, lastSchema.length)) {
            lastSchema = Arrays.copyOfRange(bytes, schemaStart, schemaEnd);
        }
        schema = lastSchema;
    }

    /** Skips the delimiter, the property name and its colon. */
    private int findValueStart(int start, char delimiter, byte[] name) {
        int nameStart = skipCharacter(start, delimiter);
        return startsWith(nameStart, name) ? skipCharacter(nameStart + name.length, ':') : NOT_FOUND;
    }

    private int findSchemaEnd(int start) {
        return startsWith(start, lastSchema) ? start + lastSchema.length : findObjectEnd(start);
    }

    /** Also accepts {@code null}. */
    private int findObjectEnd(int start) {
        if (startsWith(start, NULL)) {
            return start + NULL.length;
        }
        return start != NOT_FOUND && bytes[start] == '{'
                ? JsonEventSplitter.findValueEnd(bytes, start, end)
                : NOT_FOUND;
    }

    /** Skips {@code expected} and the whitespace around it. */
    private int skipCharacter(int start, char expected) {
        int index = start == NOT_FOUND ? end : Utf8.skipWhitespace(bytes, start, end);
        return index < end && bytes[index] == expected ? Utf8.skipWhitespace(bytes, index + 1, end) : NOT_FOUND;
    }

    private boolean startsWith(int start, byte[] prefix) {
        return start != NOT_FOUND
                && prefix.length <= end - start
                && Arrays.equals(bytes, start, start + prefix.length, prefix, 0, prefix.length);
    }

    private boolean isAtEnd(int index) {
        return index != NOT_FOUND && Utf8.skipWhitespace(bytes, index, end) == end;
    }
}
