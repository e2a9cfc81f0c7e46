package io.eventd.core.expression;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Text that every match of an RE2 pattern contains. Searching for it is far cheaper than RE2/J's matching, which can
 * then skip the input before it, or all input that lacks it.
 *
 * @param text empty if none is known
 * @param maxOffset how many code points of a match can precede {@code text}, or {@link #UNBOUNDED}
 */
record RequiredLiteral(String text, int maxOffset) {
    static final int UNBOUNDED = Integer.MAX_VALUE;
    static final int NO_MATCH = -1;

    private static final RequiredLiteral NONE = new RequiredLiteral("", UNBOUNDED);

    /** Flags, quoting, and a range that ends in a bracket. They change the meaning of the tokens that follow. */
    private static final Pattern UNSUPPORTED_SYNTAX = Pattern.compile("\\(\\?[-a-zA-OQ-Z)]|\\\\Q|-\\[:");

    private static final Pattern TOKEN = Pattern.compile("""
            (?sx) \\\\ (?: [pPx]\\{[^}]*+} | [pP]. | x.. | \\d++ | . )
            | \\[ \\^?+ ]?+ (?: \\[:\\^?\\w++:] | \\\\[pP]\\{[^}]*+} | \\\\. | [^]] )*+ ]
            | \\{[\\d,]*+}
            | \\( (?: \\?: | \\?P?<\\w++> )?+
            | .""");

    private static final Pattern LITERAL_TOKEN = Pattern.compile("[^\\\\.^$|?*+()\\[\\]{}]|\\\\\\p{Punct}");

    /** Returns the longest literal outside all groups. {@code pattern} must be valid. */
    static RequiredLiteral extractFrom(String pattern) {
        if (UNSUPPORTED_SYNTAX.matcher(pattern).find()) {
            return NONE;
        }
        List<String> tokens =
                TOKEN.matcher(pattern).results().map(MatchResult::group).toList();
        RequiredLiteral longest = NONE;
        StringBuilder run = new StringBuilder();
        int runOffset = 0;
        int maxLength = 0;
        int depth = 0;
        for (int index = 0; index < tokens.size(); index++) {
            String token = tokens.get(index);
            if (depth == 0 && token.equals("|")) {
                return NONE;
            }
            maxLength = addMaxLength(maxLength, token);
            boolean isQuantified = index + 1 < tokens.size() && startsWithAny(tokens.get(index + 1), "?*+{");
            if (depth == 0 && !isQuantified && LITERAL_TOKEN.matcher(token).matches()) {
                run.append(token, token.startsWith("\\") ? 1 : 0, token.length());
                longest =
                        run.length() > longest.text.length() ? new RequiredLiteral(run.toString(), runOffset) : longest;
            } else {
                run.setLength(0);
                runOffset = maxLength;
                depth += token.startsWith("(") ? 1 : token.equals(")") ? -1 : 0;
            }
        }
        return longest;
    }

    /** Returns an index before which no match starts in {@code input}, or {@link #NO_MATCH}. */
    int findSearchStart(String input) {
        int start = input.indexOf(text);
        if (start < 0) {
            return NO_MATCH;
        }
        if (maxOffset >= start) {
            return 0;
        }
        for (int remaining = maxOffset; remaining > 0 && start > 0; remaining--) {
            start -= Character.charCount(input.codePointBefore(start));
        }
        return start;
    }

    private static int addMaxLength(int maxLength, String token) {
        if (maxLength == UNBOUNDED || startsWithAny(token, "*+{")) {
            return UNBOUNDED;
        }
        // A numeric escape may be followed by literal digits, which its token includes.
        return maxLength + (startsWithAny(token, "()|^$?") ? 0 : token.startsWith("\\") ? token.length() - 1 : 1);
    }

    private static boolean startsWithAny(String token, String characters) {
        return characters.indexOf(token.charAt(0)) >= 0;
    }
}
