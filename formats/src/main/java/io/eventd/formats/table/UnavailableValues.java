package io.eventd.formats.table;

import static io.eventd.core.event.TableChange.UNAVAILABLE_VALUE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.event.Event;
import io.eventd.core.event.TableChange;
import io.eventd.core.value.Value;
import java.util.Base64;
import java.util.UUID;
import java.util.stream.Stream;

/** Recognizes the placeholder for an unchanged TOAST value, which Debezium writes differently for each column type. */
final class UnavailableValues {
    private final BytesDictionary placeholders = new BytesDictionary();
    private final int[] columnIndexes;

    /** @param columnIndexes for each field of the row, the index of the field that holds its whole column */
    UnavailableValues(int[] columnIndexes) {
        this.columnIndexes = columnIndexes;
        byte[] bytes = UNAVAILABLE_VALUE.getBytes(UTF_8);
        String base64 = Base64.getEncoder().encodeToString(bytes);
        Stream.of(
                        UNAVAILABLE_VALUE,
                        base64,
                        "[\"" + UNAVAILABLE_VALUE + "\"]",
                        "[\"" + base64 + "\"]",
                        "[\"" + UUID.nameUUIDFromBytes(bytes) + "\"]",
                        UNAVAILABLE_VALUE.chars().mapToObj(String::valueOf).collect(joining(",", "[", "]")),
                        "{\"" + UNAVAILABLE_VALUE + "\":\"" + UNAVAILABLE_VALUE + "\"}")
                .forEach(text -> placeholders.add(new Value().setText(text).utf8()));
    }

    /** Sets each field whose column is a placeholder to {@link TableChange#UNAVAILABLE_VALUE}. */
    void markFields(Event event) {
        for (int fieldIndex = 0; fieldIndex < columnIndexes.length; fieldIndex++) {
            if (isPlaceholder(event.getField(columnIndexes[fieldIndex]))) {
                event.getField(fieldIndex).setText(UNAVAILABLE_VALUE);
            }
        }
    }

    private boolean isPlaceholder(Value column) {
        return (column.kind() == Value.Kind.TEXT || column.kind() == Value.Kind.JSON)
                && column.utf8().size() >= UNAVAILABLE_VALUE.length()
                && placeholders.indexOf(column.utf8().array(), 0, column.utf8().size()) >= 0;
    }
}
