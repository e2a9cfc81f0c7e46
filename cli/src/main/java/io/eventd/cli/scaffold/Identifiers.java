package io.eventd.cli.scaffold;

import java.util.HashSet;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Assigns unique names to sources, metrics or values. */
final class Identifiers {
    private static final int MAX_LENGTH = 60;

    private final Set<String> usedNames = new HashSet<>();

    /** Returns ASCII letters, digits, {@code -} and {@code _}, starting with a letter, or else {@code defaultName}. */
    static String toIdentifier(String text, String defaultName) {
        String name = StringUtils.strip(text.replaceAll("[^\\w-]+", "_").replaceFirst("^[^A-Za-z]+", ""), "_-");
        return name.isEmpty() ? defaultName : StringUtils.left(name, MAX_LENGTH);
    }

    String createUniqueName(String name) {
        String candidate = name;
        for (int suffix = 2; !usedNames.add(candidate); suffix++) {
            candidate = name + "_" + suffix;
        }
        return candidate;
    }
}
