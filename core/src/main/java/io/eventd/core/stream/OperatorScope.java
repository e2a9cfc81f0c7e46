package io.eventd.core.stream;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.EventScope;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.plan.TableNode;
import io.eventd.core.row.Row;
import io.eventd.core.row.RowFields;
import io.eventd.core.value.Value;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a keyed operator's output: those of its main row, those of the matched row under the alias, and the
 * results of a sequence's calls. Resolving a path adds it to the layout of the input that supplies it, which is how
 * projections are pushed down. Not thread-safe.
 */
public final class OperatorScope implements RowScope {
    /** Assigns the index of a path in the rows of one of the operator's inputs. */
    public interface Layout {
        int registerField(int inputIndex, FieldPath path);
    }

    private final KeyedOperatorNode operator;
    private final Layout layout;
    private final @Nullable String alias;
    private final RowFields mainFields = new RowFields();
    private final RowFields matchFields = new RowFields();
    private final RowFields resultFields = new RowFields();
    private final ExpressionEvaluator[] results;
    private final Value matchTime = new Value();

    public OperatorScope(KeyedOperatorNode operator, Layout layout) {
        this.operator = operator;
        this.layout = layout;
        alias = switch (operator) {
            case LookupNode lookup -> lookup.alias();
            case JoinNode join -> join.alias();
            case TableNode table -> null;
            case SequenceNode sequence -> null;
        };
        results = new ExpressionEvaluator
                [operator instanceof SequenceNode sequence ? sequence.calls().size() : 0];
        Arrays.setAll(results, callIndex -> new FieldReader(resultFields, callIndex));
    }

    private record FieldReader(RowFields fields, int fieldIndex) implements ExpressionEvaluator {
        @Override
        public Value evaluate(Event event) {
            return fields.getField(fieldIndex);
        }
    }

    /** The name of the matched row, or null for a table or a sequence. */
    public @Nullable String alias() {
        return alias;
    }

    public void loadRow(Row row, @Nullable Row match) {
        mainFields.load(row);
        if (match == null) {
            matchFields.clear();
            matchTime.setNull();
        } else {
            matchFields.load(match);
            matchTime.setTimestamp(match.time(), Value.TimestampKind.INSTANT);
        }
    }

    public void loadResults(ByteReader serializedResults) {
        resultFields.load(serializedResults);
    }

    /** Replaces the result that {@link #loadResults} would supply. */
    public void bindResult(int callIndex, ExpressionEvaluator result) {
        results[callIndex] = result;
    }

    @Override
    public ExpressionEvaluator resolvePath(FieldPath path) {
        if (alias != null && path.startsWith(alias)) {
            return path.dropFirst().equals(EventScope.TIME.path())
                    ? event -> matchTime
                    : new FieldReader(matchFields, layout.registerField(1, path.dropFirst()));
        }
        // The row's position has these.
        return path.equals(EventScope.TIME.path()) || path.equals(EventScope.TOPIC.path())
                ? new EventScope().resolveField(new Expression.Field(path))
                : new FieldReader(mainFields, layout.registerField(0, path));
    }

    @Override
    public Optional<FieldPath> findInputPath(FieldPath path) {
        return Optional.of(path);
    }

    @Override
    public Optional<ExpressionEvaluator> findSequenceResult(Expression.Call call, int visibleFieldCount) {
        int callIndex =
                operator instanceof SequenceNode sequence ? sequence.findCallIndex(call, visibleFieldCount) : -1;
        return callIndex < 0 ? Optional.empty() : Optional.of(event -> results[callIndex].evaluate(event));
    }
}
