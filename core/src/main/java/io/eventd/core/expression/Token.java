package io.eventd.core.expression;

import org.jspecify.annotations.Nullable;

/**
 * A token of an expression. No word is reserved: an unquoted word has both a {@code symbol} and an {@code operand}, and
 * the parser decides by its position whether it is a keyword or a field name.
 *
 * @param sourceText the text as the user wrote it, for error messages
 * @param startIndex the index of {@code sourceText} in the expression
 * @param symbol the punctuation, or the unquoted word in lower case; empty for any other token
 * @param operand the field or literal; null for punctuation
 */
record Token(
        String sourceText,
        int startIndex,
        String symbol,
        @Nullable Expression operand) {
    /** The symbol of a path that follows a parenthesis, as in {@code parse_json(x).a[0]}. */
    static final String PATH_SUFFIX = ".";

    static final Token END_OF_INPUT = new Token("", -1, "", null);

    boolean is(String expectedSymbol) {
        return symbol.equals(expectedSymbol);
    }

    boolean isUnquotedWord() {
        return operand != null && !symbol.isEmpty();
    }
}
