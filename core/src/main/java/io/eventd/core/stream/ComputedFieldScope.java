package io.eventd.core.stream;

import io.eventd.core.config.NamedExpression;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.json.JsonPathReader;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Adds one computed field to a stream. It is compiled on first use, so an unread field decodes nothing. */
final class ComputedFieldScope implements RowScope {
    private final RowStream input;
    private final String name;
    private final Expression expression;
    private final JsonPathReader pathReader;
    private @Nullable ExpressionEvaluator wholeValue;
    private @Nullable ExpressionEvaluator nestedValues;

    ComputedFieldScope(RowStream input, NamedExpression field, JsonPathReader pathReader) {
        this.input = input;
        this.pathReader = pathReader;
        name = field.name();
        expression = Expression.parse(field.expression());
    }

    @Override
    public ExpressionEvaluator resolvePath(FieldPath path) {
        return translatePath(name, expression, path)
                .map(input.scope::resolvePath)
                .orElseGet(() -> resolveComputed(path.dropFirst()));
    }

    @Override
    public Optional<FieldPath> findInputPath(FieldPath path) {
        return translatePath(name, expression, path).flatMap(input.scope::findInputPath);
    }

    @Override
    public Optional<ExpressionEvaluator> findSequenceResult(Expression.Call call, int visibleFieldCount) {
        return input.scope.findSequenceResult(call, visibleFieldCount + 1);
    }

    /** Returns the same path in the input stream, unless its value is computed here. A mere alias is not. */
    static Optional<FieldPath> translatePath(String name, Expression expression, FieldPath path) {
        if (!path.startsWith(name)) {
            return Optional.of(path);
        }
        return expression instanceof Expression.Field(FieldPath aliased)
                ? Optional.of(aliased.append(path.dropFirst()))
                : Optional.empty();
    }

    private ExpressionEvaluator resolveComputed(FieldPath subpath) {
        if (wholeValue == null) {
            wholeValue = new CachedEvaluator(input.compiler().compile(expression)::evaluate, input.rowVersion);
        }
        ExpressionEvaluator whole = wholeValue;
        if (subpath.segments().isEmpty()) {
            return whole;
        }
        if (nestedValues == null) {
            nestedValues = new CachedEvaluator(event -> pathReader.readPaths(whole.evaluate(event)), input.rowVersion);
        }
        ExpressionEvaluator readAllPaths = nestedValues;
        int pathIndex = pathReader.registerPath(subpath);
        return event -> {
            readAllPaths.evaluate(event);
            return pathReader.getValue(pathIndex);
        };
    }
}
