package io.eventd.core.pipelinefile;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Splits a list at the commas that are outside parentheses, quotes and variables. */
final class CommaSplitter {
    private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\"]*+\"|\\$\\{[^}]*+}");

    private CommaSplitter() {}

    static List<String> split(String list) {
        String masked = maskQuotedText(list);
        List<String> items = new ArrayList<>();
        int start = 0;
        int depth = 0;
        for (int index = 0; index < masked.length(); index++) {
            depth += getDepthChange(masked.charAt(index));
            if (depth == 0 && masked.charAt(index) == ',') {
                items.add(list.substring(start, index));
                start = index + 1;
            }
        }
        items.add(list.substring(start));
        return items;
    }

    /** Returns the number of opening parentheses minus the number of closing ones. */
    static int countUnclosedParentheses(String text) {
        return maskQuotedText(text).chars().map(CommaSplitter::getDepthChange).sum();
    }

    private static int getDepthChange(int character) {
        return character == '(' ? 1 : character == ')' ? -1 : 0;
    }

    private static String maskQuotedText(String text) {
        return QUOTED.matcher(text)
                .replaceAll(quoted -> "_".repeat(quoted.group().length()));
    }
}
