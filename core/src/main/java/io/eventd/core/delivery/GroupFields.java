package io.eventd.core.delivery;

import io.eventd.core.config.Metric;
import io.eventd.core.result.GroupLabel;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Names and decodes the {@code by} values of a result. It needs only the record, so an upgrade cannot change a replay. */
public final class GroupFields {
    /** A colon in a quoted text, in parentheses or in a {@code ::} cast is part of an expression. */
    private static final Pattern TOKEN = Pattern.compile("'[^']*+'|\"[^\"]*+\"|`[^`]*+`|::|[():]");

    private static final Pattern SYMBOLS = Pattern.compile("[^\\p{L}\\p{M}\\p{N}_-]+");

    private GroupFields() {}

    /** Returns a distinct field name for each expression of a record's {@code dimension}, and none for no expression. */
    public static List<String> listNames(String dimension) {
        if (dimension.equals(Metric.GLOBAL)) {
            return List.of();
        }
        Set<String> names = new LinkedHashSet<>();
        int start = 0;
        int depth = 0;
        for (Matcher token = TOKEN.matcher(dimension); token.find(); ) {
            depth += token.group().equals("(") ? 1 : token.group().equals(")") ? -1 : 0;
            if (depth == 0 && token.group().equals(":")) {
                addDistinctName(toFieldName(dimension.substring(start, token.start())), names);
                start = token.end();
            }
        }
        addDistinctName(toFieldName(dimension.substring(start)), names);
        return List.copyOf(names);
    }

    /** Adds {@code name} to {@code usedNames}, with a numeric suffix if it is taken, and returns what it added. */
    public static String addDistinctName(String name, Set<String> usedNames) {
        String distinctName = name;
        for (int suffix = 2; !usedNames.add(distinctName); suffix++) {
            distinctName = name + "_" + suffix;
        }
        return distinctName;
    }

    /** Joins the words of {@code text} with underscores. A search index would read a dot as a path. */
    public static String toFieldName(String text) {
        String name =
                SYMBOLS.splitAsStream(text).filter(word -> !word.isEmpty()).collect(Collectors.joining("_"));
        return name.isEmpty() ? "_" : name;
    }

    /** Returns the values of {@code dimensionValue} by the names that {@link #listNames} gave, as text or null. */
    public static Map<String, @Nullable String> decodeValues(List<String> names, String dimensionValue) {
        List<@Nullable String> parts = GroupLabel.parseFields(dimensionValue);
        Map<String, @Nullable String> values = new LinkedHashMap<>();
        for (int index = 0; index < Math.min(names.size(), parts.size()); index++) {
            values.put(names.get(index), parts.get(index));
        }
        return values;
    }
}
