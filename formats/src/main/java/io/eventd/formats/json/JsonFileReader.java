package io.eventd.formats.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.FatalException;
import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Utf8;
import io.eventd.core.json.ReusableJsonParser;
import io.eventd.formats.spi.FileRecord;
import io.eventd.formats.spi.LookaheadBuffer;
import io.eventd.formats.spi.RecordReader;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;

/**
 * Reads the JSON objects of a file: one per line, pretty-printed, concatenated or in an array. Where no object can be
 * parsed, that line alone becomes the record, so that a malformed record does not affect its neighbors.
 */
final class JsonFileReader implements RecordReader {
    /** Greater than the limit for events, so that an event that is nested too deeply is still one record. */
    private static final int MAX_NESTING_DEPTH = 5 * Limits.MAX_NESTING_DEPTH;

    /** Small, because the bytes that the parser buffers beyond an object are discarded. */
    private static final int PARSER_READ_BYTES = 1024;

    private static final int RECORD_SEPARATOR = 0x1E;
    private static final int BYTE_ORDER_MARK_START = 0xEF;
    private static final Pattern ELEMENT_BOUNDARY = Pattern.compile("}\\s*+,\\s*+\\{");

    private final LookaheadBuffer input;
    private final ReusableJsonParser reusableParser = new ReusableJsonParser(this::readParserInput, MAX_NESTING_DEPTH);
    private int parserOffset;
    private boolean inArray;

    /** The line of the array that starts the file, or 0 if there is none. */
    private long topLevelArrayLine;

    private boolean hasReadRecord;

    JsonFileReader(LookaheadBuffer input) {
        this.input = input;
    }

    @Override
    public @Nullable FileRecord readRecord() {
        int firstByte = skipToRecord();
        if (firstByte == LookaheadBuffer.EOF) {
            return null;
        }
        hasReadRecord = true;
        long lineNumber = input.getLineNumber();
        int length =
                firstByte == '{' || (inArray && firstByte == '[') ? measureJsonValue() : inArray ? measureScalar() : -1;
        return new FileRecord(
                length > 0 && isFollowedByDelimiter(length) ? input.readBytes(length) : readMalformedRecord(),
                null,
                lineNumber);
    }

    /** Consumes the delimiters between records, and returns the next byte. */
    private int skipToRecord() {
        while (true) {
            input.skipByteOrderMark();
            int next = input.peek(0);
            if (next == '[' && !inArray && startsEventArray()) {
                inArray = true;
                topLevelArrayLine = hasReadRecord ? topLevelArrayLine : input.getLineNumber();
            } else if (next == ']' && inArray) {
                inArray = false;
            } else if (!Utf8.isWhitespace(next) && next != ',' && next != RECORD_SEPARATOR) {
                return next;
            }
            input.skip(1);
        }
    }

    /** A line such as {@code [1]} is a malformed record, not an array of records. */
    private boolean startsEventArray() {
        int position = input.findNonBlank(1);
        int next = input.peek(position);
        return next == '{' || next == ']' || (!hasReadRecord && (LookaheadBuffer.isLineEnd(next) || next == 'n'));
    }

    /** Returns the length of the object or array at offset 0, or -1 if it is malformed or too large. */
    private int measureJsonValue() {
        parserOffset = 0;
        JsonParser parser = reusableParser.acquireParser();
        try {
            parser.nextToken();
            parser.skipChildren();
        } catch (JacksonException e) {
            return -1;
        }
        return parserOffset - reusableParser.releaseParser(parser);
    }

    private int readParserInput(byte[] buffer, int offset, int length) {
        int count = parserOffset > LookaheadBuffer.MAX_RECORD_BYTES
                ? LookaheadBuffer.EOF
                : input.copyBytes(parserOffset, buffer, offset, Math.min(length, PARSER_READ_BYTES));
        parserOffset += Math.max(0, count);
        return count;
    }

    /** Returns the length of an array element such as {@code null}, or -1. */
    private int measureScalar() {
        int position = 0;
        while (position < LookaheadBuffer.MAX_RECORD_BYTES
                && (Character.isLetterOrDigit(input.peek(position)) || "+-.".indexOf(input.peek(position)) >= 0)) {
            position++;
        }
        return input.peek(position) == ',' || input.peek(position) == ']' ? position : -1;
    }

    /** Any other text after an object makes its line malformed, as it would in a Kafka record. */
    private boolean isFollowedByDelimiter(int length) {
        int position = input.findNonBlank(length);
        if (input.peek(position) == ',' && !inArray) {
            position = input.findNonBlank(position + 1);
        }
        int next = input.peek(position);
        return LookaheadBuffer.isLineEnd(next)
                || next == '{'
                || next == BYTE_ORDER_MARK_START
                || (inArray && (next == ',' || next == ']'));
    }

    private byte[] readMalformedRecord() {
        long lineNumber = input.getLineNumber();
        boolean multiline = input.peek(0) == '{' && LookaheadBuffer.isLineEnd(input.peek(input.findNonBlank(1)));
        ByteWriter record = new ByteWriter();
        appendLine(record);
        if (multiline) {
            appendIndentedLines(record);
        }
        byte[] bytes = record.toByteArray();
        if (inArray
                && lineNumber == topLevelArrayLine
                && !multiline
                && (bytes.length > Limits.MAX_EVENT_BYTES
                        || ELEMENT_BOUNDARY
                                .matcher(new String(bytes, ISO_8859_1))
                                .find())) {
            throw new FatalException(input.getFileName() + ", line " + lineNumber + ": the array's element that begins "
                    + new String(bytes, 0, Math.min(bytes.length, 60), UTF_8)
                    + " is not JSON or is too large, so the elements after it"
                    + " cannot be delimited. Correct it, or write one event per line.");
        }
        return bytes;
    }

    /** Follows the indentation of a pretty-printed object, so that its nested objects are not read as events. */
    private void appendIndentedLines(ByteWriter record) {
        int propertyIndent = -1;
        while (input.peek(0) != LookaheadBuffer.EOF) {
            input.skip(1);
            int indent = input.findNonBlank(0);
            int firstByte = input.peek(indent);
            if (LookaheadBuffer.isLineEnd(firstByte)) {
                input.skip(indent);
                continue;
            }
            if (propertyIndent < 0) {
                if (firstByte == '{') {
                    return;
                }
                propertyIndent = indent;
            }
            if (indent < propertyIndent || (indent == 0 && (firstByte == '{' || firstByte == '}'))) {
                if (firstByte == '}') {
                    appendBytes(record, input.readBytes(indent + 1));
                }
                return;
            }
            appendBytes(record, new byte[] {'\n'});
            appendLine(record);
        }
    }

    private void appendLine(ByteWriter record) {
        appendBytes(record, input.readBytes(input.findLineEnd(0)));
        input.skipLine();
    }

    private static void appendBytes(ByteWriter record, byte[] bytes) {
        record.write(bytes, 0, Math.min(bytes.length, LookaheadBuffer.MAX_RECORD_BYTES - record.size()));
    }
}
