package io.eventd.formats.schema;

import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.event.Event;
import io.eventd.core.json.FieldPathTrie;
import io.eventd.core.value.Value;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** The plan for the entries of a map: the keys that paths name, and the plan for the value of each. */
public final class MapProjection<I extends PayloadInput> {
    private final DataType<I> valueType;
    private final FieldPathTrie[] children;
    private final BytesDictionary keys = new BytesDictionary();
    private final List<Projection<I>> projections;

    public MapProjection(DataType<I> valueType, FieldPathTrie node) {
        this.valueType = valueType;
        children = node.propertyChildren;
        node.propertyNames.forEach(name -> keys.add(new Value().setText(name).utf8()));
        projections = Arrays.stream(children)
                .map(child -> Projection.compile(valueType, child))
                .toList();
    }

    /** Returns the index of a UTF-8 key, or a negative number if no path names it. */
    public int findKey(byte[] bytes, int offset, int length) {
        return keys.indexOf(bytes, offset, length);
    }

    /** Consumes the value of an entry. If a key is repeated, only its last value remains. */
    public void readValue(int keyIndex, I input, Event event) throws IOException {
        if (keyIndex < 0) {
            valueType.skip(input);
        } else {
            children[keyIndex].clearDescendants(event);
            projections.get(keyIndex).read(input, event);
        }
    }
}
