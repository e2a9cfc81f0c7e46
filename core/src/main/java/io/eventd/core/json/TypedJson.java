package io.eventd.core.json;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.core.value.Value.TimestampKind;
import tools.jackson.core.JsonParser;

/**
 * The notation of {@link Value#typedJson()}: canonical JSON in which an instant has the suffix {@code e+0} and a local
 * time {@code e-0}. It is valid JSON with the same numbers, and unambiguous because a canonical number has no exponent.
 */
final class TypedJson {
    private static final int SUFFIX_LENGTH = 3;

    private TypedJson() {}

    static void writeSuffix(TimestampKind kind, ByteWriter out) {
        out.write('e');
        out.write(kind == TimestampKind.INSTANT ? '+' : '-');
        out.write('0');
    }

    /** Sets {@code out} and returns true if the parser's current number has a suffix. */
    static boolean readTimestamp(JsonParser parser, Value out) {
        char[] chars = parser.getStringCharacters();
        int start = parser.getStringOffset();
        int digitCount = parser.getStringLength() - SUFFIX_LENGTH;
        if (digitCount <= 0 || chars[start + digitCount] != 'e') {
            return false;
        }
        Numbers.parse(chars, start, digitCount, out);
        out.setTimestamp(
                out.isCompact() ? out.unscaled() : out.number().longValueExact(),
                chars[start + digitCount + 1] == '+' ? TimestampKind.INSTANT : TimestampKind.LOCAL);
        return true;
    }
}
