package io.eventd.formats.json;

import io.eventd.core.Limits;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.Utf8;
import io.eventd.core.json.DottedKeys;
import io.eventd.core.json.JsonRecordParser;
import io.eventd.core.result.RejectedException;
import io.eventd.formats.spi.FieldInventory;
import io.eventd.formats.spi.FieldScanner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Lists the path of every value in the objects of a JSON record. */
final class JsonFieldScanner implements FieldScanner {
    private final JsonRecordParser recordParser = new JsonRecordParser(Limits.MAX_NESTING_DEPTH);
    private final Map<FieldPath, List<FieldPath>> variantsByField = new HashMap<>();

    @Override
    public boolean scanRecord(byte[] value, byte @Nullable [] layoutHeader, FieldInventory inventory) {
        int start =
                Utf8.skipByteOrderMark(value, JsonRecordReader.findPayloadStart(value, 0, value.length), value.length);
        int[] eventBounds;
        try {
            eventBounds = JsonEventSplitter.findEventBounds(value, start, value.length);
        } catch (RejectedException tooManyEvents) {
            return false;
        }
        if (eventBounds == null) {
            return scanEvent(value, start, Utf8.trimTrailingWhitespace(value, start, value.length), inventory);
        }
        boolean hasValidEvent = false;
        for (int index = 0; index < eventBounds.length; index += 2) {
            hasValidEvent |= scanEvent(value, eventBounds[index], eventBounds[index + 1], inventory);
        }
        return hasValidEvent;
    }

    private boolean scanEvent(byte[] value, int start, int end, FieldInventory inventory) {
        try {
            JsonParser parser = recordParser.beginRecord(value, start, end);
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return false;
            }
            scanChildren(parser, new ArrayList<>(), 0, inventory);
            recordParser.finishRecord(parser);
            return true;
        } catch (JacksonException e) {
            return false;
        }
    }

    private void scanChildren(
            JsonParser parser, List<FieldPath.Segment> segments, int parentNameLength, FieldInventory inventory) {
        boolean isObject = parser.currentToken() == JsonToken.START_OBJECT;
        for (int index = 0; !parser.nextToken().isStructEnd(); index++) {
            segments.add(isObject ? new FieldPath.Name(parser.currentName()) : new FieldPath.Index(index));
            int nameLength = parentNameLength + (isObject ? parser.currentName().length() : 0) + 1;
            if (isObject) {
                parser.nextToken();
            }
            FieldPath path = new FieldPath(segments);
            inventory.markPresent(field -> variantsByField
                    .computeIfAbsent(field, DottedKeys::listVariants)
                    .contains(path));
            if ((isObject || index == 0) && inventory.acceptsName(nameLength)) {
                inventory.addName(path.toString());
            }
            if (parser.currentToken().isStructStart()) {
                scanChildren(parser, segments, nameLength, inventory);
            }
            segments.removeLast();
        }
    }
}
