package io.eventd.core.json;

import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.FieldPath;
import io.eventd.core.value.Value;
import java.util.List;
import tools.jackson.core.JsonParser;

/**
 * Reduces a JSON array to what {@code unnest} reads: a marker, the element count, and then each element's values by
 * path index. A {@link Value} of kind JSON holds these bytes, so they are copied like any field. Not thread-safe.
 */
public final class ElementSerializer {
    /** No JSON text starts with this byte. */
    private static final int MARKER = 0;

    private final JsonPathReader pathReader;
    private final ByteWriter elements = new ByteWriter();
    private final Runnable elementWriter = this::writeElement;
    private int elementCount;

    public ElementSerializer(JsonPathReader pathReader) {
        this.pathReader = pathReader;
    }

    /** Creates a serializer for the arrays of an input record. */
    public static ElementSerializer forInput(List<FieldPath> elementPaths, List<String> nullLiterals) {
        JsonPathReader pathReader = new JsonPathReader(() -> JsonTrieReader.forInputElements(nullLiterals));
        elementPaths.forEach(pathReader::registerPath);
        return new ElementSerializer(pathReader);
    }

    public static boolean isSerialized(Value value) {
        return value.kind() == Value.Kind.JSON && value.utf8().array()[0] == MARKER;
    }

    /** Positions {@code in} at the first value of {@code serialized}, and returns the element count. */
    public static int beginReading(Value serialized, ByteReader in) {
        in.wrap(serialized.utf8().array(), 0, serialized.utf8().size());
        in.skip(1);
        return (int) in.readUnsigned();
    }

    /** Serializes the JSON array {@code array} into {@code out}, and returns {@code out}. */
    public Value serializeArray(Value array, Value out) {
        clearElements();
        pathReader.readElements(array, elementWriter);
        return writeResult(out);
    }

    /** Serializes the array that starts at the current token. */
    void serializeArray(JsonParser parser, Value out) {
        clearElements();
        pathReader.readElements(parser, elementWriter);
        writeResult(out);
    }

    private void clearElements() {
        elements.clear();
        elementCount = 0;
    }

    /** Elements past the limit are only counted. The consumer rejects the count, so other metrics are not affected. */
    private void writeElement() {
        if (++elementCount <= Limits.MAX_ARRAY_LENGTH) {
            for (int pathIndex = 0; pathIndex < pathReader.getPathCount(); pathIndex++) {
                pathReader.getValue(pathIndex).writeTyped(elements);
            }
        }
    }

    private Value writeResult(Value out) {
        ByteWriter bytes = out.startJson();
        bytes.write(MARKER);
        bytes.writeUnsigned(elementCount);
        bytes.write(elements.array(), 0, elements.size());
        return out;
    }
}
