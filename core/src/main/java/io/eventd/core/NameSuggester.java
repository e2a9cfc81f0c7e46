package io.eventd.core;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Suggests a correction for a misspelled name. */
public final class NameSuggester {
    private NameSuggester() {}

    /** Returns the name with the smallest edit distance, if it is small enough. Ignores case and separators. */
    public static Optional<String> findClosestName(String unknownName, Collection<String> names) {
        String normalized = normalize(unknownName);
        var distance = new DamerauLevenshteinDistance(Math.min(3, Math.max(1, normalized.length() / 3)));
        return names.stream()
                .filter(name -> distance.apply(normalized, normalize(name)) >= 0)
                .min(Comparator.<String>comparingInt(name -> distance.apply(normalized, normalize(name)))
                        .thenComparing(Comparator.naturalOrder()));
    }

    /** Returns the end of an error message: the closest name or, if there is none, all valid names. */
    public static String formatSuggestion(String unknownName, Collection<String> names) {
        return findClosestName(unknownName, names)
                .map(name -> "did you mean " + name + "?")
                .orElseGet(() -> "use one of " + String.join(", ", names));
    }

    private static String normalize(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
    }
}
