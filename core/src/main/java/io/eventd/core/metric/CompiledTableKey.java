package io.eventd.core.metric;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.plan.ProjectNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.stream.StreamCompiler;
import java.util.List;
import java.util.Objects;

/** The {@code key} of a table, which may name computed fields. Not thread-safe. */
public final class CompiledTableKey {
    private static final String DESCRIPTION = "the table's key";

    private final StreamCompiler streamCompiler;
    private final CompiledExpression[] computedParts;
    private final CompiledExpression[] decodedParts;
    private final List<FieldPath> fieldsWithInputs;

    /** @param leadingFields the fields that the event has for other purposes, which keep their indexes */
    public CompiledTableKey(SourceConfig source, List<FieldPath> leadingFields) {
        SourceNode node = new SourceNode(source);
        streamCompiler = new StreamCompiler(node);
        leadingFields.forEach(streamCompiler.eventScope()::registerField);
        computedParts = compileParts(
                source,
                streamCompiler
                        .compile(new ProjectNode(node, source.name(), source.fields()))
                        .getFirst()
                        .compiler());
        fieldsWithInputs = getFields();
        decodedParts = compileParts(source, new ExpressionCompiler(streamCompiler.eventScope(), source.time()));
    }

    /** Returns the fields from which the key is computed. */
    public static List<FieldPath> listInputFields(SourceConfig source) {
        return new CompiledTableKey(source, List.of()).fieldsWithInputs;
    }

    /** Returns the fields that {@code key} names, whether they are computed or not. */
    public static List<Field> listParts(SourceConfig source) {
        return Objects.requireNonNull(source.table()).key().stream()
                .map(Field::parse)
                .toList();
    }

    private static CompiledExpression[] compileParts(SourceConfig source, ExpressionCompiler compiler) {
        return listParts(source).stream().map(compiler::compile).toArray(CompiledExpression[]::new);
    }

    /** Returns the fields to decode, by index: the leading fields, the key's inputs, and the parts as input fields. */
    public List<FieldPath> getFields() {
        return streamCompiler.eventScope().fields();
    }

    /** Replaces the content of {@code out} by the key, as a group key. Returns false if a part of it is null. */
    public boolean computeKey(Event event, ByteWriter out) {
        streamCompiler.beginEvent();
        return GroupKeyCodec.encode(computedParts, event, DESCRIPTION, out.clear());
    }

    /** Like {@link #computeKey}, for an event in which the computed parts are input fields of the same name. */
    public boolean copyKey(Event event, ByteWriter out) {
        return GroupKeyCodec.encode(decodedParts, event, DESCRIPTION, out.clear());
    }
}
