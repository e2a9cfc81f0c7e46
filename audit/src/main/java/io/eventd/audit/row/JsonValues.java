package io.eventd.audit.row;

import io.eventd.core.event.FieldPath;
import io.eventd.core.json.DottedKeys;
import io.eventd.core.json.JsonValueReader;
import io.eventd.core.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;

/** Takes objects and arrays apart by parsing their text again for each access. */
final class JsonValues {
    /** The decoder has already applied the limits on an event. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private final JsonValueReader reader = JsonValueReader.forTypedJson();
    private final List<String> nullLiterals;

    /** @param nullLiterals the texts that are null as a property or an element */
    JsonValues(List<String> nullLiterals) {
        this.nullLiterals = nullLiterals;
    }

    List<Value> listElements(Value array) {
        List<Value> elements = new ArrayList<>();
        forEachChild(array, (_, element) -> elements.add(element));
        return elements;
    }

    /** Returns a null value if {@code root} has nothing at {@code path}. */
    Value selectPath(Value root, FieldPath path) {
        Value value = root;
        for (FieldPath variant : DottedKeys.listVariants(path)) {
            value = root;
            for (FieldPath.Segment segment : variant.segments()) {
                value = selectChild(value, segment);
            }
            if (!value.isNull()) {
                break;
            }
        }
        return value;
    }

    private Value selectChild(Value parent, FieldPath.Segment segment) {
        Value selected = new Value();
        forEachChild(parent, (childSegment, child) -> {
            if (childSegment.equals(segment)) {
                selected.set(child);
            }
        });
        return selected;
    }

    private void forEachChild(Value parent, BiConsumer<FieldPath.Segment, Value> action) {
        if (parent.kind() != Value.Kind.JSON) {
            return;
        }
        try (JsonParser parser = JSON.createParser(
                ObjectReadContext.empty(),
                parent.typedJson().array(),
                0,
                parent.typedJson().size())) {
            boolean isArray = parser.nextToken() == JsonToken.START_ARRAY;
            for (int index = 0; !parser.nextValue().isStructEnd(); index++) {
                FieldPath.Segment segment =
                        isArray ? new FieldPath.Index(index) : new FieldPath.Name(parser.currentName());
                Value child = new Value();
                reader.readValue(parser, parser.currentToken(), child);
                boolean isNullLiteral = child.kind() == Value.Kind.TEXT && nullLiterals.contains(child.text());
                action.accept(segment, isNullLiteral ? child.setNull() : child);
            }
        }
    }
}
