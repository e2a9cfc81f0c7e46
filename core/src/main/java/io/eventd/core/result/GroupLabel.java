package io.eventd.core.result;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a {@code dimensionValue} for display. */
public final class GroupLabel {
    private GroupLabel() {}

    /** Returns the text of each {@code by} value, without its escapes. */
    public static List<@Nullable String> parseFields(String dimensionValue) {
        List<@Nullable String> fields = new ArrayList<>();
        for (String field : dimensionValue.split(":", -1)) {
            fields.add(field.equals("%null") ? null : field.replace("%3A", ":").replace("%25", "%"));
        }
        return fields;
    }
}
