package io.eventd.audit.row;

import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.value.Value;
import org.jspecify.annotations.Nullable;

/** Adds one name to the scope of a step's input, and hides any field of that name. */
final class RowScope implements ExpressionCompiler.Scope {
    private final OriginRows origin;
    private final ExpressionCompiler.Scope parent;
    private final String name;
    private final Expression definition;
    private @Nullable CompiledExpression compiledDefinition;

    /** @param definition gives the value, in terms of {@code parent}, for a row that has none bound */
    RowScope(OriginRows origin, ExpressionCompiler.Scope parent, String name, Expression definition) {
        this.origin = origin;
        this.parent = parent;
        this.name = name;
        this.definition = definition;
    }

    @Override
    public ExpressionEvaluator resolveField(Expression.Field field) {
        if (!field.path().startsWith(name)) {
            return parent.resolveField(field);
        }
        FieldPath innerPath = field.path().dropFirst();
        // An alias may name something that exists only as a prefix of paths, such as _headers.
        if (definition instanceof Expression.Field(FieldPath aliased)) {
            return parent.resolveField(new Expression.Field(aliased.append(innerPath)));
        }
        CompiledExpression compiled = compileDefinition();
        return event -> origin.jsonValues()
                .selectPath(
                        origin.getSelectedRow()
                                .getOrComputeValue(this, () -> new Value().set(compiled.evaluate(event))),
                        innerPath);
    }

    @Override
    public ExpressionEvaluator resolveAggregate(Expression.Call call) {
        return parent.resolveAggregate(call);
    }

    /** A sequence's computed fields follow it directly, so each scope between them is one of those fields. */
    @Override
    public ExpressionEvaluator resolveSequenceCall(Expression.Call call) {
        return origin.resolveSequenceCall(call, countScopes());
    }

    private int countScopes() {
        return parent instanceof RowScope previous ? previous.countScopes() + 1 : 1;
    }

    /** Compiles on first use, so that the input of a field which nothing reads is not decoded. */
    private CompiledExpression compileDefinition() {
        if (compiledDefinition == null) {
            compiledDefinition = origin.createCompiler(parent).compile(definition);
        }
        return compiledDefinition;
    }
}
