package io.eventd.cli.scaffold;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes arbitrary text into a pipeline file, such that it stays text. */
final class YamlText {
    private static final Pattern PLAIN_SCALAR = Pattern.compile("(?!(?i:null|true|false)$)[A-Za-z_][\\w.-]*+");
    private static final Pattern PLAIN_CALL = Pattern.compile("\\w++\\([\\w.*(), ]*+");

    /** All but the visible characters of the Basic Multilingual Plane, and the space. */
    private static final Pattern ESCAPED_CHARACTER = Pattern.compile("[\\p{C}\\p{Z}\\x{10000}-\\x{10FFFF}&&[^ ]]");

    private YamlText() {}

    /** Returns a scalar that is valid inside brackets too, and in which no variable is substituted. */
    static String formatScalar(String text) {
        if (PLAIN_SCALAR.matcher(text).matches()) {
            return text;
        }
        String literal = text.replace("${", "$${");
        return ESCAPED_CHARACTER.matcher(literal).find()
                ? '"' + escapeCharacters(literal.replace("\\", "\\\\").replace("\"", "\\\"")) + '"'
                : "'" + literal.replace("'", "''") + "'";
    }

    /** Returns a scalar for a line of its own, where the commas of a call need no quotes. */
    static String formatCall(String expression) {
        return PLAIN_CALL.matcher(expression).matches() ? expression : formatScalar(expression);
    }

    static String formatList(List<String> items) {
        return items.stream().map(YamlText::formatScalar).collect(Collectors.joining(", ", "[", "]"));
    }

    static String formatComment(String text) {
        return "# " + escapeCharacters(text);
    }

    static List<String> indentLines(List<String> lines) {
        return lines.stream().map(line -> line.isEmpty() ? line : "  " + line).toList();
    }

    private static String escapeCharacters(String text) {
        return ESCAPED_CHARACTER.matcher(text).replaceAll(match -> {
            int codePoint = match.group().codePointAt(0);
            return Matcher.quoteReplacement(
                    (Character.isBmpCodePoint(codePoint) ? "\\u%04x" : "\\U%08x").formatted(codePoint));
        });
    }
}
