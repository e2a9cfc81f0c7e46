package io.eventd.dashboard.view;

import io.eventd.dashboard.query.DisplayedGroup;
import java.util.Locale;
import java.util.function.Predicate;

/** Matches the groups whose label contains a text, in any letter case. A colon may stand for the label's separator. */
final class GroupSearch implements Predicate<String> {
    private final String foldedText;

    GroupSearch(String text) {
        foldedText = foldCase(text);
    }

    @Override
    public boolean test(String dimensionValue) {
        return foldCase(DisplayedGroup.formatLabel(dimensionValue, DisplayedGroup.SEPARATOR))
                        .contains(foldedText)
                || (foldedText.indexOf(':') >= 0
                        && foldCase(DisplayedGroup.formatLabel(dimensionValue, ":"))
                                .contains(foldedText));
    }

    /** Returns 0 for a label that equals the text, 1 for one that starts with it, and 2 for any other. */
    int rankMatch(String dimensionValue) {
        String label = foldCase(DisplayedGroup.formatLabel(dimensionValue, DisplayedGroup.SEPARATOR));
        return label.equals(foldedText) ? 0 : label.startsWith(foldedText) ? 1 : 2;
    }

    /** Unlike the lower case, the upper case of a letter does not depend on its position in a word. */
    private static String foldCase(String text) {
        return text.toUpperCase(Locale.ROOT);
    }
}
