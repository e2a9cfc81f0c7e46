package io.eventd.formats;

import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.Utf8;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Sets the fields {@code _headers.name} from the record's headers. Where a record has no such header, the field keeps
 * the value that the payload has at that path.
 */
public final class HeaderFields {
    private static final FieldPath.Name ROOT = new FieldPath.Name("_headers");

    private final Utf8 utf8 = new Utf8();
    private final int[] fieldIndexes;
    private final List<String> headerNames;

    HeaderFields(List<FieldPath> fields) {
        fieldIndexes = IntStream.range(0, fields.size())
                .filter(fieldIndex -> isHeaderField(fields.get(fieldIndex)))
                .toArray();
        headerNames = Arrays.stream(fieldIndexes)
                .mapToObj(fieldIndex -> fields.get(fieldIndex).segments())
                .map(segments -> new FieldPath(segments.subList(1, segments.size())).toString())
                .toList();
    }

    public static boolean isHeaderField(FieldPath field) {
        return field.segments().size() > 1 && field.segments().getFirst().equals(ROOT);
    }

    List<String> getHeaderNames() {
        return headerNames;
    }

    void readFields(Event event) {
        for (int index = 0; index < fieldIndexes.length; index++) {
            byte[] header = event.headers.get(headerNames.get(index));
            if (header != null) {
                // Replacement characters would make different binary values equal.
                boolean isText = utf8.findInvalidByte(header, 0, header.length) < 0;
                event.getField(fieldIndexes[index])
                        .startText()
                        .write(isText ? header : Base64.getEncoder().encode(header));
            }
        }
    }
}
