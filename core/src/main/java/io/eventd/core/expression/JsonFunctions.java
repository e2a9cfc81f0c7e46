package io.eventd.core.expression;

import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.json.JsonPathReader;
import io.eventd.core.value.JsonArrays;
import io.eventd.core.value.Value;
import java.util.List;

/** Functions that read the content of an array or an object. */
final class JsonFunctions {
    private JsonFunctions() {}

    static ExpressionEvaluator compileCardinality(FunctionCallContext call) {
        CompiledExpression operand = call.getOperand(0);
        return event -> {
            Value value = operand.evaluate(event);
            if (!value.isNull() && value.kind() != Value.Kind.JSON) {
                throw operand.createTypeError(value, "an array or an object");
            }
            return value.isNull() ? value : call.out().setLong(JsonArrays.countElements(value));
        };
    }

    /** Compares each element as {@code =} does. */
    static ExpressionEvaluator compileArrayContains(FunctionCallContext call) {
        CompiledExpression arrayOperand = call.getOperand(0);
        OperandComparator comparator = new OperandComparator(call);
        JsonPathReader reader = new JsonPathReader(List.of());
        int elementIndex = reader.registerPath(new FieldPath(List.of()));
        Value expected = new Value();
        Value out = call.out();
        Runnable compareElement = () ->
                out.setBoolean(out.isTrue() || comparator.areEqual(0, reader.getValue(elementIndex), 1, expected));
        return event -> {
            Value array = arrayOperand.evaluate(event);
            expected.set(call.getOperand(1).evaluate(event));
            if (array.isNull() || expected.isNull()) {
                return out.setNull();
            }
            if (!JsonArrays.isArray(array)) {
                throw arrayOperand.createTypeError(array, "an array");
            }
            out.setBoolean(false);
            reader.readElements(array, compareElement);
            return out;
        };
    }

    /** Compiles {@code json_value} if {@code scalarsOnly} is true, and otherwise {@code json_query}. */
    static ExpressionEvaluator compilePathQuery(boolean scalarsOnly, FunctionCallContext call) {
        JsonPathReader reader = new JsonPathReader(List.of());
        int pathIndex = reader.registerPath(
                parsePath(call.requireConstantText(1, "path").text()));
        // As in the SQL standard, invalid JSON gives null.
        ParseJsonEvaluator parser = new ParseJsonEvaluator(true, call);
        Value nullValue = new Value();
        return event -> {
            reader.readPaths(parser.evaluate(event));
            Value value = reader.getValue(pathIndex);
            return scalarsOnly && value.kind() == Value.Kind.JSON ? nullValue : value;
        };
    }

    /** A JSON path has the syntax of a field whose first name is {@code $}. */
    private static FieldPath parsePath(String text) {
        if (Field.tryParse(text.replaceFirst("(?i)^ *(lax|strict) ", "")) instanceof Field(FieldPath path)
                && path.segments().getFirst().equals(new FieldPath.Name("$"))) {
            return new FieldPath(path.segments().subList(1, path.segments().size()));
        }
        throw new ExpressionException(
                "a JSON path is $ followed by names and indexes, such as '$.a[0].\"b-c\"'; for [*] use unnest");
    }
}
