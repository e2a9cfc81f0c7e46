package io.eventd.formats.schema;

import io.eventd.core.event.FieldPath;
import io.eventd.core.json.DottedKeys;
import io.eventd.formats.spi.FieldInventory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Finds and lists the field paths that a schema declares. */
final class SchemaFields {
    /** Bounds the listing of a recursive schema. */
    private static final int MAX_LISTED_PATHS = 2000;

    private SchemaFields() {}

    private record TypedPath<I extends PayloadInput>(List<FieldPath.Segment> segments, DataType<I> type) {}

    static <I extends PayloadInput> boolean containsPath(DataType<I> root, FieldPath path) {
        List<DataType<I>> types = List.of(root);
        for (FieldPath.Segment segment : path.segments()) {
            types = types.stream()
                    .flatMap(type -> type.findChildren(segment).stream())
                    .distinct()
                    .toList();
        }
        return !types.isEmpty();
    }

    /** Marks the fields that {@code root} declares as present, and adds its names, shortest paths first. */
    static <I extends PayloadInput> void addFields(DataType<I> root, FieldInventory inventory) {
        inventory.markPresent(
                field -> DottedKeys.listVariants(field).stream().anyMatch(variant -> containsPath(root, variant)));
        List<TypedPath<I>> paths = new ArrayList<>(List.of(new TypedPath<>(List.of(), root)));
        for (int index = 0; index < paths.size() && paths.size() < MAX_LISTED_PATHS; index++) {
            TypedPath<I> parent = paths.get(index);
            for (FieldPath.Segment segment : parent.type.listSegments()) {
                List<FieldPath.Segment> segments = Stream.concat(parent.segments.stream(), Stream.of(segment))
                        .toList();
                inventory.addName(new FieldPath(segments).toString());
                parent.type.findChildren(segment).forEach(type -> paths.add(new TypedPath<>(segments, type)));
            }
        }
    }
}
