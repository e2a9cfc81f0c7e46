package io.eventd.audit.row;

import io.eventd.core.Limits;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.JsonArrays;
import io.eventd.core.value.Value;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The steps on one path from an origin to a node of the plan. Each {@code with} method appends a step. */
public final class RowPath {
    private final OriginRows origin;
    private final ExpressionCompiler.Scope scope;

    /** Given a consumer of this path's rows, returns a consumer for the row of one event. */
    private final UnaryOperator<Consumer<Row>> steps;

    RowPath(OriginRows origin, ExpressionCompiler.Scope scope, UnaryOperator<Consumer<Row>> steps) {
        this.origin = origin;
        this.scope = scope;
        this.steps = steps;
    }

    /** Returns a compiler of expressions over this path's rows. Evaluate them on {@link OriginRows#select}. */
    public ExpressionCompiler createCompiler() {
        return origin.createCompiler(scope);
    }

    /** Passes the rows that derive from {@code eventRow} to {@code action} in order, or throws a {@link RejectedException}. */
    public void forEachRow(Row eventRow, Consumer<Row> action) {
        steps.apply(action).accept(eventRow);
    }

    /** Each field sees the earlier ones, and is evaluated only if it is read. */
    RowPath withFields(List<NamedExpression> fields) {
        ExpressionCompiler.Scope extended = scope;
        for (NamedExpression field : fields) {
            extended = new RowScope(origin, extended, field.name(), Expression.parse(field.expression()));
        }
        return new RowPath(origin, extended, steps);
    }

    /** Hides {@code name} with a field that throws a {@link RejectedException} when it is read. */
    RowPath withUnavailableField(String name) {
        return new RowPath(origin, new UnavailableFieldScope(scope, name), steps);
    }

    RowPath withFilter(String condition) {
        CompiledExpression compiled = createCompiler().compileCondition(Expression.parse(condition));
        return new RowPath(
                origin,
                scope,
                action -> steps.apply(row -> {
                    if (compiled.isTrue(origin.select(row))) {
                        action.accept(row);
                    }
                }));
    }

    RowPath withUnnest(NamedExpression element) {
        CompiledExpression array = createCompiler().compile(Expression.parse(element.expression()));
        RowScope binding = new RowScope(origin, scope, element.name(), Expression.Literal.NULL);
        return new RowPath(origin, binding, action -> {
            AtomicInteger rowCount = new AtomicInteger();
            return steps.apply(row -> {
                List<Value> elements = listElements(array.evaluate(origin.select(row)));
                if (rowCount.addAndGet(elements.size()) > Limits.MAX_ARRAY_LENGTH) {
                    throw new RejectedException(RejectionReason.TOO_LARGE, "unnest");
                }
                elements.forEach(value -> action.accept(row.withValue(binding, value)));
            });
        });
    }

    private List<Value> listElements(Value array) {
        if (!array.isNull() && !JsonArrays.isArray(array)) {
            throw new RejectedException(RejectionReason.BAD_VALUE, "unnest");
        }
        return origin.jsonValues().listElements(array);
    }
}
