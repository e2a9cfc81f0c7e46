package io.eventd.formats.json;

import io.eventd.core.Limits;
import io.eventd.core.event.Utf8;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.formats.spi.LookaheadBuffer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Delimits the events of a record that holds an array of objects, or several objects. It matches only brackets and
 * quotes, so that an element with any other syntax error does not affect its neighbors. It takes linear time.
 */
final class JsonEventSplitter {
    private static final int UNBALANCED = -1;

    private final byte[] bytes;
    private final int end;
    private final IntStream.Builder eventBounds = IntStream.builder();
    private int eventCount;
    private boolean hasObject;
    private boolean inArray;

    /** After a value without an end, later values end with their line, so that the rest is not scanned for each. */
    private boolean hasUnbalancedValue;

    private JsonEventSplitter(byte[] bytes, int end) {
        this.bytes = bytes;
        this.end = end;
    }

    /**
     * Returns the start and end index of each event in turn, or null if the record is not a batch of events.
     *
     * @throws RejectedException if the record has too many events
     */
    static int @Nullable [] findEventBounds(byte[] bytes, int start, int end) {
        int firstIndex = Utf8.skipWhitespace(bytes, Utf8.skipByteOrderMark(bytes, start, end), end);
        return firstIndex < end && (bytes[firstIndex] == '{' || bytes[firstIndex] == '[')
                ? new JsonEventSplitter(bytes, Utf8.trimTrailingWhitespace(bytes, firstIndex, end)).split(firstIndex)
                : null;
    }

    private int @Nullable [] split(int start) {
        for (int position = skipDelimiters(start); position < end; ) {
            if (!inArray && eventCount > 0 && !hasObject && bytes[position - 1] != '\n') {
                // A line of a log, such as: [INFO] {"a": 1}
                return null;
            }
            int eventEnd = inArray ? findElementEnd(position) : findTopLevelEnd(position);
            if (position == start && eventEnd == end) {
                return null;
            }
            if (++eventCount > Limits.MAX_EVENTS_PER_RECORD) {
                throw new RejectedException(
                        RejectionReason.TOO_LARGE,
                        "the record has more than " + Limits.MAX_EVENTS_PER_RECORD + " events");
            }
            hasObject |= bytes[position] == '{';
            eventBounds.add(position).add(Utf8.trimTrailingWhitespace(bytes, position, eventEnd));
            position = skipDelimiters(eventEnd);
        }
        return hasObject || (eventCount == 0 && !inArray) ? eventBounds.build().toArray() : null;
    }

    private int skipDelimiters(int start) {
        int position = start;
        for (; position < end; position++) {
            byte next = bytes[position];
            if (next == (inArray ? ']' : '[')) {
                inArray = !inArray;
            } else if (next != ',' && !Utf8.isWhitespace(next)) {
                break;
            }
        }
        return position;
    }

    /** An element ends at a comma or a bracket of the array, or where another object follows it. */
    private int findElementEnd(int start) {
        int position = start;
        while (position < end && bytes[position] != ',' && bytes[position] != ']') {
            byte next = bytes[position];
            if (next == '{' && position > start && bytes[start] == '{') {
                break;
            }
            position = next == '{' || next == '[' || next == '"' ? findValueEnd(position) : position + 1;
            if (position == UNBALANCED) {
                return findNextObjectLine(start);
            }
        }
        return position;
    }

    /**
     * Other text after an object makes it malformed, as in a file. It may be the rest of an object that a stray brace
     * has closed, and whose first part must not count as an event.
     */
    private int findTopLevelEnd(int start) {
        int objectEnd = bytes[start] == '{' ? findValueEnd(start) : UNBALANCED;
        if (objectEnd == UNBALANCED) {
            return findNextObjectLine(start);
        }
        int position = objectEnd;
        while (position < end && (bytes[position] == ' ' || bytes[position] == '\t')) {
            position++;
        }
        if (position < end && bytes[position] == ',') {
            position = Utf8.skipWhitespace(bytes, position + 1, end);
        }
        return position == end || bytes[position] == '{' || LookaheadBuffer.isLineEnd(bytes[position] & 0xFF)
                ? objectEnd
                : findNextObjectLine(position);
    }

    /** Returns the index after the object, array or string at {@code start}, or -1 if it has no end. */
    static int findValueEnd(byte[] bytes, int start, int end) {
        return new JsonEventSplitter(bytes, end).findValueEnd(start);
    }

    private int findValueEnd(int start) {
        int depth = 0;
        boolean inString = false;
        for (int position = start; position < end; position++) {
            byte next = bytes[position];
            if (hasUnbalancedValue && startsObjectLine(position)) {
                break;
            }
            if (next == '"') {
                inString = !inString;
            } else if (inString) {
                position += next == '\\' ? 1 : 0;
            } else if (next == '{' || next == '[') {
                depth++;
            } else if (next == '}' || next == ']') {
                depth--;
            }
            if (depth == 0 && !inString) {
                return position + 1;
            }
        }
        hasUnbalancedValue = true;
        return UNBALANCED;
    }

    private int findNextObjectLine(int start) {
        int position = start + 1;
        while (position < end && !startsObjectLine(position)) {
            position++;
        }
        return position;
    }

    /** An indented object may be nested in the one before, so only an object in the first column counts. */
    private boolean startsObjectLine(int position) {
        return bytes[position] == '\n' && position + 1 < end && bytes[position + 1] == '{';
    }
}
