package io.eventd.core.value;

import io.eventd.core.bytes.ByteWriter;
import java.util.Arrays;

/** The total order of values: null, booleans, numbers, text by its UTF-8, then JSON. Nothing is converted. */
public final class ValueComparator {
    private ValueComparator() {}

    public static int compare(Value a, Value b) {
        if (a.kind() != b.kind()) {
            return a.kind().compareTo(b.kind());
        }
        return switch (a.kind()) {
            case NULL -> 0;
            case BOOLEAN -> Boolean.compare(a.isTrue(), b.isTrue());
            case NUMBER -> Numbers.compare(a, b);
            case TEXT, JSON -> {
                ByteWriter left = a.utf8();
                ByteWriter right = b.utf8();
                yield Arrays.compareUnsigned(left.array(), 0, left.size(), right.array(), 0, right.size());
            }
        };
    }
}
