package io.eventd.core.pipelinefile;

import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.DefaultZoneUse;
import io.eventd.core.expression.EventScope;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionException;
import io.eventd.core.plan.StreamNode;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Compiles the expressions of sources and streams, and reports each error on its setting. */
final class RowExpressionValidator {
    private RowExpressionValidator() {}

    static void validateSource(SourceConfig source, ConfigNode node) {
        ExpressionCompiler compiler = new ExpressionCompiler(new EventScope(), source.time());
        Set<String> timeDependentNames = new HashSet<>(Set.of("_time"));
        for (NamedExpression field : source.fields()) {
            validate(node.get("fields").get(field.name()), expression -> {
                compiler.compile(expression);
                if (expression.referencedFields().anyMatch(operand -> startsWithAny(operand, timeDependentNames))) {
                    timeDependentNames.add(field.name());
                }
            });
        }
        ConfigNode timeField = node.get("time").get("field");
        if (timeField
                .getText()
                .map(Expression.Field::parse)
                .filter(field ->
                        !field.equals(Expression.Field.named("_time")) && startsWithAny(field, timeDependentNames))
                .isPresent()) {
            timeField.reportError("names a computed field that reads _time, which is the time that it defines");
        }
    }

    static void validateStream(ConfigNode stream, StreamNode input) {
        ExpressionCompiler inputCompiler = new ExpressionCompiler(new EventScope(), input.time());
        ExpressionCompiler compiler = stream.get("sequence").isPresent()
                ? SequenceValidationScope.createCompiler(input.time())
                : inputCompiler;
        stream.get("unnest").getEntries().values().forEach(array -> validate(array, inputCompiler::compile));
        stream.get("fields").getEntries().values().forEach(field -> validate(field, compiler::compile));
        for (String setting : List.of("unnest", "fields")) {
            stream.get(setting).getEntries().values().forEach(field -> rejectAmbiguousZone(field, input));
        }
        rejectAmbiguousZone(stream.get("where"), input);
        validate(stream.get("where"), compiler::compileCondition);
    }

    static void validate(ConfigNode node, Consumer<Expression> compiler) {
        try {
            node.getExpression().map(Expression::parse).ifPresent(compiler);
        } catch (ExpressionException e) {
            node.reportErrorUnlessSecret(String.valueOf(e.getMessage()));
        }
    }

    /** Returns true if {@code expression} depends on {@code time.zone}, and the sources of {@code input} differ in it. */
    static boolean usesAmbiguousZone(String expression, StreamNode input) {
        ZoneId zone = input.time().zone().normalized();
        return input.rowSources().stream()
                        .anyMatch(source -> !source.time().zone().normalized().equals(zone))
                && DefaultZoneUse.usesDefaultZone(expression);
    }

    private static void rejectAmbiguousZone(ConfigNode node, StreamNode input) {
        if (node.getText().filter(text -> usesAmbiguousZone(text, input)).isPresent()) {
            node.reportError("it depends on time.zone, which differs between the stream's sources;"
                    + " name a zone, as in hour(t, 'UTC'), or compute it in the fields of each source");
        }
    }

    private static boolean startsWithAny(Expression.Field field, Set<String> names) {
        return field.path().segments().getFirst() instanceof FieldPath.Name(String name) && names.contains(name);
    }
}
