package io.eventd.core.stream;

import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.json.ElementSerializer;
import io.eventd.core.json.JsonPathReader;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.JsonArrays;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * Produces a row for each element of an array. The array is parsed once for each input row, into the serialized values
 * of the paths that are read, which every consumer then iterates over. The decoder may already have done that.
 */
final class Unnest implements RowCursor, RowScope {
    private static final FieldPath FIRST_ELEMENT = new FieldPath(List.of(new FieldPath.Index(0)));

    final RowVersion rowVersion = new RowVersion();
    private final RowStream input;
    private final String elementName;
    private final Expression arrayExpression;
    private final JsonPathReader pathReader;
    private final Consumer<FieldPath> inputPathListener;
    private final ExpressionEvaluator array;
    private final ExpressionEvaluator serializedArray;

    /** The current element's values, by path index. */
    private Value[] elementValues = {};

    private final ByteReader remainingElements = new ByteReader();
    private int remainingCount;
    private int rowCount;

    /** @param inputPathListener receives the input path of each element field that an expression reads */
    Unnest(RowStream input, NamedExpression element, JsonPathReader pathReader, Consumer<FieldPath> inputPathListener) {
        this.input = input;
        this.pathReader = pathReader;
        this.inputPathListener = inputPathListener;
        elementName = element.name();
        arrayExpression = Expression.parse(element.expression());
        array = arrayExpression instanceof Expression.Field(FieldPath arrayPath)
                ? input.resolvePath(arrayPath)
                : input.compiler().compile(arrayExpression)::evaluate;
        ElementSerializer serializer = new ElementSerializer(pathReader);
        Value buffer = new Value();
        serializedArray = new CachedEvaluator(
                event -> {
                    Value value = array.evaluate(event);
                    return JsonArrays.isArray(value) ? serializer.serializeArray(value, buffer) : value;
                },
                input.rowVersion);
    }

    /** Returns the array's index in the source's events, unless it is computed or comes from a keyed operator. */
    OptionalInt findArrayFieldIndex() {
        return array instanceof ExpressionEvaluator.FieldAccess(int fieldIndex)
                ? OptionalInt.of(fieldIndex)
                : OptionalInt.empty();
    }

    /** Returns the paths that are read, relative to an element. */
    List<FieldPath> listPaths() {
        return pathReader.listPaths();
    }

    @Override
    public ExpressionEvaluator resolvePath(FieldPath path) {
        if (!path.startsWith(elementName)) {
            return input.scope.resolvePath(path);
        }
        findInputPath(path).ifPresent(inputPathListener);
        int pathIndex = pathReader.registerPath(path.dropFirst());
        if (pathIndex == elementValues.length) {
            elementValues = Arrays.copyOf(elementValues, pathIndex + 1);
            elementValues[pathIndex] = new Value();
        }
        Value value = elementValues[pathIndex];
        return event -> value;
    }

    @Override
    public Optional<FieldPath> findInputPath(FieldPath path) {
        if (!path.startsWith(elementName)) {
            return input.scope.findInputPath(path);
        }
        return arrayExpression instanceof Expression.Field(FieldPath arrayPath)
                ? input.scope.findInputPath(arrayPath.append(FIRST_ELEMENT).append(path.dropFirst()))
                : Optional.empty();
    }

    @Override
    public void rewind() {
        input.cursor().rewind();
        remainingCount = 0;
        rowCount = 0;
    }

    @Override
    public boolean advance(Event event) {
        while (remainingCount == 0) {
            if (!input.cursor().advance(event)) {
                return false;
            }
            remainingCount = beginElements(serializedArray.evaluate(event));
        }
        remainingCount--;
        requireWithinLimit(++rowCount);
        for (Value value : elementValues) {
            value.read(remainingElements);
        }
        rowVersion.increment();
        return true;
    }

    /** Positions {@link #remainingElements} at the first element, and returns the element count. */
    private int beginElements(Value value) {
        if (value.isNull()) {
            return 0;
        }
        if (!ElementSerializer.isSerialized(value)) {
            String hint = value.kind() == Value.Kind.TEXT ? "; use parse_json or split on text" : "";
            throw new RejectedException(
                    RejectionReason.BAD_VALUE,
                    "unnest needs an array for " + elementName + ", but found " + ValueText.describe(value) + hint);
        }
        int elementCount = ElementSerializer.beginReading(value, remainingElements);
        requireWithinLimit(elementCount);
        return elementCount;
    }

    private void requireWithinLimit(int count) {
        if (count > Limits.MAX_ARRAY_LENGTH) {
            throw new RejectedException(
                    RejectionReason.TOO_LARGE,
                    "unnest gives more than " + Limits.MAX_ARRAY_LENGTH + " rows of " + elementName + " for one event");
        }
    }
}
