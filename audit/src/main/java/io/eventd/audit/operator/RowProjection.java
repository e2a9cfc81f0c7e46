package io.eventd.audit.operator;

import io.eventd.audit.row.GroupKeys;
import io.eventd.audit.row.OriginRows;
import io.eventd.audit.row.Row;
import io.eventd.audit.row.RowPath;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.result.RejectedException;
import io.eventd.core.row.FieldCodec;
import io.eventd.core.value.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Derives the keys and fields of the rows that one row of an origin supplies to one input of a keyed operator. */
public final class RowProjection {
    private final OriginRows origin;
    private final List<CompiledPath> paths = new ArrayList<>();
    private final ByteWriter buffer = new ByteWriter();

    private record CompiledPath(
            RowPath path, int pathIndex, List<CompiledExpression> keyParts, List<CompiledExpression> fields) {}

    RowProjection(OriginRows origin, StreamNode node, List<Expression> key, Collection<FieldPath> fields) {
        this.origin = origin;
        Iterator<Integer> pathIndexes = origin.listPathIndexes(node).iterator();
        for (RowPath path : origin.streamPaths(node).toList()) {
            ExpressionCompiler compiler = path.createCompiler();
            paths.add(new CompiledPath(
                    path,
                    pathIndexes.next(),
                    key.stream().map(compiler::compile).toList(),
                    fields.stream()
                            .map(field -> compiler.compile(new Expression.Field(field)))
                            .toList()));
        }
    }

    /** Throws a {@link RejectedException} only if a step fails before the first row. */
    public boolean hasRow(Row originRow) {
        AtomicBoolean found = new AtomicBoolean();
        try {
            paths.forEach(compiled -> compiled.path().forEachRow(originRow, _ -> found.set(true)));
        } catch (RejectedException e) {
            if (!found.get()) {
                throw e;
            }
        }
        return found.get();
    }

    /** Throws a {@link RejectedException} if a step or the key of any row fails. A field that fails holds its error. */
    public List<ProjectedRow> projectRows(Row originRow) {
        List<ProjectedRow> rows = new ArrayList<>();
        for (CompiledPath compiled : paths) {
            compiled.path().forEachRow(originRow, row -> rows.add(projectRow(compiled, origin.select(row))));
        }
        return rows;
    }

    private ProjectedRow projectRow(CompiledPath compiled, Event event) {
        List<Value> keyValues = compiled.keyParts().stream()
                .map(part -> new Value().set(part.evaluate(event)))
                .toList();
        return new ProjectedRow(
                GroupKeys.format(keyValues),
                keyValues.stream().anyMatch(Value::isNull),
                compiled.pathIndex(),
                compiled.fields().stream()
                        .map(field -> encodeField(field, event))
                        .toList());
    }

    private byte[] encodeField(CompiledExpression field, Event event) {
        buffer.clear();
        try {
            FieldCodec.write(field.evaluate(event), buffer);
        } catch (RejectedException error) {
            FieldCodec.writeError(error, buffer);
        }
        return buffer.toByteArray();
    }
}
