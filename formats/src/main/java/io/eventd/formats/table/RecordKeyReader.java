package io.eventd.formats.table;

import static io.eventd.formats.spi.TextFieldReader.createMalformedError;

import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.event.Utf8;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import io.eventd.formats.json.ConnectJsonReader;
import io.eventd.formats.json.ConnectWrapper;
import io.eventd.formats.spi.FieldReader;
import io.eventd.formats.spi.InputFormat;
import io.eventd.formats.spi.WirePrefix;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Decodes a record's key into fields. It may be plain text or JSON whatever the format of the values, or be in that
 * format if the source has a registry. Not thread-safe.
 */
public final class RecordKeyReader {
    private final int fieldCount;
    private final int[] partIndexes;
    private final FieldReader jsonReader;
    private final @Nullable FieldReader binaryReader;
    private final ConnectWrapper wrapper = new ConnectWrapper();
    private final Utf8 utf8 = new Utf8();

    /** Has the key as its value. Its last field is the whole key. */
    private final Event keyRecord;

    /** @param partIndexes the indexes of the fields that a key which is not an object gives */
    public RecordKeyReader(InputFormat format, List<FieldPath> fields, int[] partIndexes) {
        this.partIndexes = partIndexes;
        fieldCount = fields.size();
        jsonReader = new ConnectJsonReader(fields, List.of());
        binaryReader = format.createKeyReader(Stream.concat(fields.stream(), Stream.of(new FieldPath(List.of())))
                        .toList())
                .orElse(null);
        keyRecord = new Event(fieldCount + 1);
    }

    /**
     * Sets every field of {@code event} from its key, or to null if it has none.
     *
     * @throws RejectedException if the key cannot be decoded
     */
    public void readFields(Event event) {
        readKey(event);
        for (int fieldIndex = 0; fieldIndex < fieldCount; fieldIndex++) {
            event.getField(fieldIndex).set(getField(fieldIndex));
        }
    }

    /**
     * Decodes the key of {@code event} for {@link #getField}.
     *
     * @throws RejectedException if the key cannot be decoded
     */
    public void readKey(Event event) {
        keyRecord.clearFields();
        if (event.key != null) {
            decodeKey(event.key, event.headers.get(RecordHeaders.KEY_SCHEMA_ID));
        }
    }

    public Value getField(int fieldIndex) {
        return keyRecord.getField(fieldIndex);
    }

    private void decodeKey(byte[] key, byte @Nullable [] schemaIdHeader) {
        keyRecord.setValue(key);
        int prefixLength = WirePrefix.getLength(key, 0, key.length);
        if (binaryReader != null && (prefixLength > 0 || schemaIdHeader != null)) {
            keyRecord.headers.set(RecordHeaders.VALUE_SCHEMA_ID, schemaIdHeader);
            binaryReader.readFields(keyRecord);
        } else {
            decodeText(key, prefixLength);
        }
        Value wholeKey = keyRecord.getField(fieldCount);
        if (!wholeKey.isNull() && wholeKey.kind() != Value.Kind.JSON) {
            splitIntoParts(wholeKey);
        }
    }

    private void decodeText(byte[] key, int prefixLength) {
        boolean hasJsonAfterPrefix =
                prefixLength < key.length && (key[prefixLength] == '{' || key[prefixLength] == '"');
        int start = hasJsonAfterPrefix ? prefixLength : 0;
        if (isBinary(key, start)) {
            throw createMalformedError("the record's key is not text; a key in Avro or Protobuf needs a source of that"
                    + " format with a registry");
        }
        wrapper.unwrap(key, start, key.length);
        int payloadStart = wrapper.getPayloadStart();
        int payloadLength = wrapper.getPayloadEnd() - payloadStart;
        Value wholeKey = keyRecord.getField(fieldCount);
        if (startsWithProperty(key, payloadStart)) {
            keyRecord.narrowValue(start, key.length);
            jsonReader.readFields(keyRecord);
            wholeKey.startJson().write(key, payloadStart, payloadLength);
        } else if (payloadLength > 1 && key[payloadStart] == '"' && key[payloadStart + payloadLength - 1] == '"') {
            wholeKey.setText(parseJsonString(key, payloadStart, payloadLength));
        } else {
            wholeKey.startText().write(key, payloadStart, payloadLength);
        }
    }

    private boolean isBinary(byte[] key, int start) {
        for (int index = start; index < key.length; index++) {
            if (key[index] >= 0 && key[index] < '\t') {
                return true;
            }
        }
        return utf8.findInvalidByte(key, start, key.length) >= 0;
    }

    /** A brace alone does not make an object, since a GUID may be written in braces. */
    private static boolean startsWithProperty(byte[] key, int start) {
        int nameStart = Utf8.skipWhitespace(key, start + 1, key.length);
        return nameStart < key.length && key[start] == '{' && key[nameStart] == '"';
    }

    private static String parseJsonString(byte[] key, int start, int length) {
        try {
            return JsonMapper.shared().readValue(key, start, length, String.class);
        } catch (JacksonException e) {
            throw createMalformedError("the record's key is in quotes, but is not a JSON string");
        }
    }

    /** The parts of a composite key are joined by colons, as in a group key. */
    private void splitIntoParts(Value wholeKey) {
        if (partIndexes.length == 1) {
            keyRecord.getField(partIndexes[0]).set(wholeKey);
            return;
        }
        String[] parts = ValueText.of(wholeKey).split(":", -1);
        for (int index = 0; parts.length == partIndexes.length && index < parts.length; index++) {
            keyRecord.getField(partIndexes[index]).setText(parts[index]);
        }
    }
}
