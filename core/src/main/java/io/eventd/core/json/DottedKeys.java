package io.eventd.core.json;

import io.eventd.core.event.FieldPath;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Loggers write the field {@code a.b.c} nested, as the key {@code "a.b.c"}, or as a mixture of the two. */
public final class DottedKeys {
    /** Each dot doubles the number of variants, so a path with more is only matched fully nested or fully joined. */
    private static final int MAX_INDEPENDENT_DOTS = 6;

    private DottedKeys() {}

    /** Returns the paths at which {@code field} may be stored, by precedence. The first is {@code field} itself. */
    public static List<FieldPath> listVariants(FieldPath field) {
        int dotCount = field.segments().size()
                - joinNames(field, dotIndex -> true).segments().size();
        if (dotCount > MAX_INDEPENDENT_DOTS) {
            return List.of(field, joinNames(field, dotIndex -> true));
        }
        return IntStream.range(0, 1 << dotCount)
                .mapToObj(mask -> joinNames(field, dotIndex -> (mask >> (dotCount - 1 - dotIndex) & 1) == 1))
                .toList();
    }

    /** Returns the keys that join two or more of the names of {@code field}, starting at {@code segmentIndex}. */
    static List<String> listKeys(FieldPath field, int segmentIndex) {
        List<String> names = new ArrayList<>();
        List<String> keys = new ArrayList<>();
        for (FieldPath.Segment segment :
                field.segments().subList(segmentIndex, field.segments().size())) {
            if (!(segment instanceof FieldPath.Name(String name))) {
                break;
            }
            names.add(name);
            if (names.size() > 1) {
                keys.add(String.join(".", names));
            }
        }
        return keys;
    }

    private static FieldPath joinNames(FieldPath field, IntPredicate joinsAtDot) {
        List<FieldPath.Segment> segments = new ArrayList<>();
        int dotIndex = 0;
        for (FieldPath.Segment segment : field.segments()) {
            if (!segments.isEmpty()
                    && segments.getLast() instanceof FieldPath.Name(String prefix)
                    && segment instanceof FieldPath.Name(String name)
                    && joinsAtDot.test(dotIndex++)) {
                segments.set(segments.size() - 1, new FieldPath.Name(prefix + "." + name));
            } else {
                segments.add(segment);
            }
        }
        return new FieldPath(segments);
    }
}
