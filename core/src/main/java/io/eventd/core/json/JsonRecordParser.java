package io.eventd.core.json;

import io.eventd.core.bytes.ByteReader;
import tools.jackson.core.JsonParser;

/**
 * Parses one JSON record at a time with a reused parser, which never reads past the current record. Not thread-safe.
 */
public final class JsonRecordParser {
    private final ByteReader remainingInput = new ByteReader();
    private final ReusableJsonParser reusableParser;

    public JsonRecordParser(int maxNestingDepth) {
        reusableParser = new ReusableJsonParser(this::readInput, maxNestingDepth);
    }

    public JsonParser beginRecord(byte[] bytes, int start, int end) {
        remainingInput.wrap(bytes, start, end - start);
        return reusableParser.acquireParser();
    }

    /** Releases a parser that has read a complete object or array. Returns true if no bytes of the record remain. */
    public boolean finishRecord(JsonParser parser) {
        return reusableParser.releaseParser(parser) == 0 && !remainingInput.hasRemaining();
    }

    private int readInput(byte[] buffer, int offset, int length) {
        int count = Math.min(length, remainingInput.remaining());
        System.arraycopy(remainingInput.array(), remainingInput.position(), buffer, offset, count);
        remainingInput.skip(count);
        return count == 0 ? -1 : count;
    }
}
