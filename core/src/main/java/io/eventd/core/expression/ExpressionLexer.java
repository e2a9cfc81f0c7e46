package io.eventd.core.expression;

import io.eventd.core.Limits;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.Expression.Literal;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits an expression into tokens. A field path such as {@code a.b[0]."c d"} is one token. */
final class ExpressionLexer {
    private static final int MAX_TOKENS = 20_000;

    private static final Pattern SPACE_OR_COMMENT = Pattern.compile("(?:[\\s\\h]++|--[^\\n]*+|/\\*(?s:.*?)\\*/)*+");
    private static final Pattern WORD = Pattern.compile("[\\p{L}_@$][\\p{L}\\p{M}\\p{N}_@$]*+");
    private static final Pattern NUMBER = Pattern.compile("(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?");
    private static final Pattern QUOTED_NAME = Pattern.compile("\"(?:[^\"]++|\"\")*+\"|`(?:[^`]++|``)*+`");
    private static final Pattern TEXT = Pattern.compile("'(?:[^']++|'')*+'");
    private static final Pattern PATH_DOT = Pattern.compile("\\.(?=[\\p{L}_@$\"`])");
    private static final Pattern SUBSCRIPT =
            Pattern.compile("\\[ *+(?:(?<index>\\d{1,9})|(?<key>" + TEXT + "|" + QUOTED_NAME + ")) *+]");
    private static final Pattern PUNCTUATION = Pattern.compile("<=|>=|<>|!=|==|\\|\\||::|[-+*/%=<>(),]");

    private final String source;
    private int position;

    private ExpressionLexer(String source) {
        this.source = source;
    }

    static List<Token> tokenize(String source) {
        return new ExpressionLexer(source).readTokens();
    }

    private List<Token> readTokens() {
        List<Token> tokens = new ArrayList<>();
        for (consume(SPACE_OR_COMMENT); position < source.length(); consume(SPACE_OR_COMMENT)) {
            if (tokens.size() == MAX_TOKENS) {
                throw new ExpressionException("an expression may have at most " + MAX_TOKENS + " words and symbols");
            }
            boolean followsParenthesis = !tokens.isEmpty() && tokens.getLast().is(")");
            tokens.add(followsParenthesis && (isAt(PATH_DOT) || isAt(SUBSCRIPT)) ? readPathSuffix() : readToken());
        }
        return tokens;
    }

    private Token readToken() {
        if (isAt(WORD) || isAt(QUOTED_NAME)) {
            return readField();
        }
        if (isAt(TEXT)) {
            String quoted = consume(TEXT);
            return createToken(quoted, "", new Literal(Value.Kind.TEXT, unquote(quoted)));
        }
        return isAt(NUMBER) ? readNumber() : readPunctuation();
    }

    private Token readField() {
        int start = position;
        List<FieldPath.Segment> segments = new ArrayList<>();
        segments.add(new FieldPath.Name(readName()));
        readSegments(segments);
        if (segments.size() > Limits.MAX_NESTING_DEPTH) {
            throw new ExpressionException("a field may be nested at most " + Limits.MAX_NESTING_DEPTH + " deep");
        }
        String sourceText = source.substring(start, position);
        String symbol = WORD.matcher(sourceText).matches() ? sourceText.toLowerCase(Locale.ROOT) : "";
        return createToken(sourceText, symbol, new Field(new FieldPath(List.copyOf(segments))));
    }

    private Token readPathSuffix() {
        int start = position;
        readSegments(new ArrayList<>());
        return createToken(source.substring(start, position), Token.PATH_SUFFIX, null);
    }

    /** Appends the subscripts and the dotted names that follow to {@code segments}. */
    private void readSegments(List<FieldPath.Segment> segments) {
        while (true) {
            Matcher subscript = match(SUBSCRIPT);
            if (subscript.lookingAt()) {
                String index = subscript.group("index");
                segments.add(
                        index != null
                                ? new FieldPath.Index(Integer.parseInt(index))
                                : new FieldPath.Name(unquote(subscript.group("key"))));
                position = subscript.end();
            } else if (!consume(PATH_DOT).isEmpty()) {
                segments.add(new FieldPath.Name(readName()));
            } else {
                return;
            }
        }
    }

    private String readName() {
        if (isAt(WORD)) {
            return consume(WORD);
        }
        if (isAt(QUOTED_NAME)) {
            return unquote(consume(QUOTED_NAME));
        }
        throw createUnexpectedCharacterError();
    }

    private Token readNumber() {
        String sourceText = consume(NUMBER);
        Value number = new Value().setText(sourceText);
        if (!Numbers.coerce(number)) {
            throw new ExpressionException("a number may have at most " + Limits.MAX_NUMBER_DIGITS + " digits");
        }
        return createToken(sourceText, "", new Literal(Value.Kind.NUMBER, ValueText.of(number)));
    }

    private Token readPunctuation() {
        if (source.startsWith("->", position)) {
            throw new ExpressionException("did not expect ->; write a.b, or json_value(a, '$.b') if a is text");
        }
        String symbol = consume(PUNCTUATION);
        if (symbol.isEmpty()) {
            throw createUnexpectedCharacterError();
        }
        return createToken(symbol, symbol, null);
    }

    /** Creates the token that has just been consumed. */
    private Token createToken(String sourceText, String symbol, @Nullable Expression operand) {
        return new Token(sourceText, position - sourceText.length(), symbol, operand);
    }

    private ExpressionException createUnexpectedCharacterError() {
        String character = Character.toString(source.codePointAt(position));
        return new ExpressionException(
                switch (character) {
                    case "'", "\"", "`" -> "a " + character + " is never closed";
                    case "&" -> "did not expect &; write and";
                    case "|" -> "did not expect |; write or";
                    case "!" -> "did not expect !; write not";
                    case "^" -> "did not expect ^; write power(x, y)";
                    case "~" -> "did not expect ~; write regexp_like(s, 'pattern')";
                    case "[" -> "did not expect [; an element is a[0], and a list is in ('a', 'b')";
                    case "\u2018", "\u2019", "\u201c", "\u201d" ->
                        "did not expect a curly quote; text goes in straight single quotes";
                    case "\u2013", "\u2014", "\u2212" -> "did not expect a dash; a minus is a plain hyphen";
                    default -> "did not expect " + character;
                });
    }

    private Matcher match(Pattern pattern) {
        return pattern.matcher(source).region(position, source.length());
    }

    private boolean isAt(Pattern pattern) {
        return match(pattern).lookingAt();
    }

    /** Advances past the pattern and returns the matched text, or returns "" if it does not match here. */
    private String consume(Pattern pattern) {
        Matcher matcher = match(pattern);
        if (!matcher.lookingAt()) {
            return "";
        }
        position = matcher.end();
        return matcher.group();
    }

    private static String unquote(String quoted) {
        String quote = quoted.substring(0, 1);
        return quoted.substring(1, quoted.length() - 1).replace(quote + quote, quote);
    }
}
