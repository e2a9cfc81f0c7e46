package io.eventd.core.expression;

import io.eventd.core.NameSuggester;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The parser's cursor over the tokens. It tracks open parentheses and cases, and describes syntax errors. */
final class TokenStream {
    /** This also bounds the parser's recursion. */
    private static final int MAX_NESTING_DEPTH = 32;

    /** The keywords that can follow an operand, which are the candidates for a suggestion by edit distance. */
    private static final List<String> KEYWORDS = List.of(
            "and",
            "or",
            "between",
            "like",
            "ilike",
            "escape",
            "when",
            "then",
            "else",
            "as",
            "from",
            "for",
            "where",
            "not",
            "is",
            "in",
            "null",
            "true",
            "false",
            "end",
            "filter",
            "distinct");

    private final List<Token> tokens;
    private final Deque<String> expectedClosingSymbols = new ArrayDeque<>();
    private int position;

    TokenStream(List<Token> tokens) {
        this.tokens = tokens;
    }

    boolean hasNext() {
        return position < tokens.size();
    }

    Token peek() {
        return peek(0);
    }

    Token peek(int lookahead) {
        return position + lookahead < tokens.size() ? tokens.get(position + lookahead) : Token.END_OF_INPUT;
    }

    void skip() {
        position++;
    }

    /** Returns whether the next tokens are these symbols, without consuming them. */
    boolean isAt(String... symbols) {
        for (int i = 0; i < symbols.length; i++) {
            if (!peek(i).is(symbols[i])) {
                return false;
            }
        }
        return true;
    }

    /** Consumes the next tokens and returns true if they are these symbols. Otherwise consumes nothing. */
    boolean accept(String... symbols) {
        boolean matches = isAt(symbols);
        if (matches) {
            position += symbols.length;
        }
        return matches;
    }

    /** Such a word is a keyword only if an operand follows it, other than one like {@code .5}. Otherwise it is a field. */
    boolean isAtPrefixKeyword(String keyword) {
        Token next = peek(1);
        return isAt(keyword)
                && (next.is("(")
                        || (next.operand() != null && !next.sourceText().startsWith(".")));
    }

    void expect(String symbol) {
        if (!accept(symbol)) {
            throw createUnexpectedTokenError();
        }
    }

    /** Consumes a field name or a literal. */
    Expression expectOperand() {
        Expression operand = peek().operand();
        if (operand == null) {
            throw createUnexpectedTokenError();
        }
        skip();
        return operand;
    }

    /** Consumes {@code openingSymbol}. The matching {@link #closeNested} consumes {@code closingSymbol}. */
    void openNested(String openingSymbol, String closingSymbol) {
        expect(openingSymbol);
        expectedClosingSymbols.push(closingSymbol);
        if (expectedClosingSymbols.size() > MAX_NESTING_DEPTH) {
            throw new ExpressionException("parentheses and cases may be nested at most " + MAX_NESTING_DEPTH + " deep");
        }
    }

    void closeNested() {
        expect(expectedClosingSymbols.element());
        expectedClosingSymbols.pop();
    }

    /** Returns the token after the parenthesis that closes the next token, which must be an opening parenthesis. */
    Token peekAfterParentheses() {
        int lookahead = 1;
        for (int depth = 1; depth > 0 && position + lookahead < tokens.size(); lookahead++) {
            depth += peek(lookahead).is("(") ? 1 : peek(lookahead).is(")") ? -1 : 0;
        }
        return peek(lookahead);
    }

    ExpressionException createUnexpectedTokenError() {
        return new ExpressionException(describeUnexpectedToken());
    }

    private String describeUnexpectedToken() {
        Token token = peek();
        String closingSymbol = expectedClosingSymbols.peek();
        if (!hasNext() && closingSymbol == null) {
            return "the expression is incomplete";
        }
        if ("end".equals(closingSymbol) && (!hasNext() || token.is(")"))) {
            return "a case has no end";
        }
        if (!hasNext()) {
            return "a ( is never closed";
        }
        if (token.is(")") && closingSymbol == null) {
            return "a ) has no matching (";
        }
        return "did not expect " + token.sourceText()
                + (token.isUnquotedWord() && !KEYWORDS.contains(token.symbol())
                        ? "; " + suggestFix(token.symbol())
                        : "");
    }

    private static String suggestFix(String word) {
        return switch (word) {
            case "at" -> "give the zone to the function that reads the time, as in hour(t, 'Europe/Paris')";
            case "similar", "regexp", "rlike" -> "write regexp_like(s, 'pattern')";
            case "within" -> "a percentile is percentile(x, 0.99)";
            case "over" -> "write sum(x) over (last 10m) in a trailing window, or sum(x) over (rows 10) in a sequence";
            case "to" -> "a time is rounded down with date_trunc('hour', t)";
            default -> suggestKeyword(word);
        };
    }

    private static String suggestKeyword(String word) {
        return NameSuggester.findClosestName(word, KEYWORDS)
                .filter(keyword -> word.length() > 2)
                .map(keyword -> "did you mean " + keyword + "?")
                .orElse("a name with spaces goes in double quotes, which YAML keeps only inside single ones:"
                        + " '\"order id\"'");
    }
}
