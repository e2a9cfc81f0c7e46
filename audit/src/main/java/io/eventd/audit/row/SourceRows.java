package io.eventd.audit.row;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.EventScope;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.plan.SourceNode;
import java.util.List;

/** The rows of a source. It collects the input fields that the expressions over them read. */
public final class SourceRows extends OriginRows {
    private final SourceConfig config;
    private final EventScope inputScope = new EventScope();

    public SourceRows(SourceConfig config) {
        super(new SourceNode(config));
        this.config = config;
    }

    @Override
    public ExpressionEvaluator resolveField(Expression.Field field) {
        return inputScope.resolveField(field);
    }

    /** Unless it is computed, the time field is in the payload, even if it has the name of a built-in field. */
    public ExpressionEvaluator compileTimeField(Expression.Field field) {
        if (config.fields().stream().noneMatch(computed -> field.path().startsWith(computed.name()))) {
            return new ExpressionEvaluator.FieldAccess(inputScope.registerField(field.path()));
        }
        CompiledExpression computed = createCompiler(config.fields()).compile(field);
        return event -> computed.evaluate(select(createRow(event)));
    }

    /** Returns the fields to decode for the expressions compiled so far, by their index in an {@link Event}. */
    public List<FieldPath> listInputFields() {
        return inputScope.fields();
    }
}
