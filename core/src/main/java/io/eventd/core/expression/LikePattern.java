package io.eventd.core.expression;

import io.eventd.core.bytes.ByteWriter;
import java.util.Arrays;

/** SQL's {@code like}. It backtracks only to the last {@code %}, so its time is linear in the length of the text. */
final class LikePattern {
    private static final int ANY_TEXT = 256;
    private static final int ONE_CHARACTER = 257;

    /** Each element is a literal byte or one of the two wildcards. */
    private final int[] pattern;

    private LikePattern(byte[] patternBytes, byte[] escape) {
        if (escape.length > 1) {
            throw new ExpressionException("the escape of like must be one ASCII character");
        }
        int[] elements = new int[patternBytes.length];
        int size = 0;
        for (int i = 0; i < patternBytes.length; i++) {
            if (escape.length == 1 && patternBytes[i] == escape[0] && i + 1 < patternBytes.length) {
                elements[size++] = patternBytes[++i];
            } else {
                elements[size++] =
                        patternBytes[i] == '%' ? ANY_TEXT : patternBytes[i] == '_' ? ONE_CHARACTER : patternBytes[i];
            }
        }
        pattern = Arrays.copyOf(elements, size);
    }

    static ExpressionEvaluator compile(FunctionCallContext call) {
        LikePattern like = new LikePattern(call.requireSearchBytes(1, "pattern"), call.requireSearchBytes(2, "escape"));
        return TextFunctions.compileTextFunction(
                call, (text, event) -> call.out().setBoolean(like.matches(text.utf8())));
    }

    private boolean matches(ByteWriter text) {
        int patternIndex = 0;
        int backtrackPatternIndex = -1;
        int backtrackOffset = 0;
        for (int offset = 0; offset < text.size(); ) {
            int expected = patternIndex < pattern.length ? pattern[patternIndex] : Integer.MAX_VALUE;
            if (expected == ANY_TEXT) {
                backtrackPatternIndex = ++patternIndex;
                backtrackOffset = offset;
                if (patternIndex == pattern.length) {
                    return true;
                }
            } else if (expected == ONE_CHARACTER || expected == text.array()[offset]) {
                offset = expected == ONE_CHARACTER ? Utf8Strings.skipCodePoints(text, offset, 1) : offset + 1;
                patternIndex++;
            } else if (backtrackPatternIndex >= 0) {
                backtrackOffset = Utf8Strings.skipCodePoints(text, backtrackOffset, 1);
                offset = backtrackOffset;
                patternIndex = backtrackPatternIndex;
            } else {
                return false;
            }
        }
        while (patternIndex < pattern.length && pattern[patternIndex] == ANY_TEXT) {
            patternIndex++;
        }
        return patternIndex == pattern.length;
    }
}
