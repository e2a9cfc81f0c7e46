package io.eventd.audit.operator;

import io.eventd.audit.scope.WatermarkRange;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An operator that adds a row of its second input, or null, to each row of its first, as the field {@code alias}. */
abstract sealed class MatchingOperator extends ReferenceOperator permits ReferenceLookup, ReferenceJoin {
    private final String alias;
    private @Nullable KeyedRow currentMatch;

    MatchingOperator(
            KeyedOperatorNode node,
            String alias,
            List<Expression> mainKey,
            List<Expression> matchKey,
            SpillDirectory spillDirectory) {
        super(
                node,
                List.of(
                        new OperatorInput(node.inputs().getFirst(), mainKey, true, spillDirectory.createInputSorter()),
                        new OperatorInput(
                                node.inputs().getLast(), matchKey, false, spillDirectory.createInputSorter())));
        this.alias = alias;
    }

    @Override
    public final ExpressionEvaluator resolveField(Expression.Field field) {
        if (!field.path().startsWith(alias)) {
            return super.resolveField(field);
        }
        int fieldIndex = inputs().getLast().registerField(field.path().dropFirst());
        return _ -> currentMatch == null ? new Value() : currentMatch.content().readField(fieldIndex);
    }

    @Override
    final void emitRows(List<WatermarkRange> watermarks) {
        PeekingIterator<KeyedRow> rows = inputs().getFirst().sortRows();
        PeekingIterator<KeyedRow> matches = inputs().getLast().sortRows();
        while (rows.hasNext()) {
            String key = rows.peek().key();
            while (matches.hasNext(next -> OperatorInput.compareKeys(next.key(), key) < 0)) {
                matches.next();
            }
            emitRowsOfKey(key, rows, matches, computeMatchWatermark(watermarks.getFirst(), watermarks.getLast()));
        }
    }

    /** Consumes all {@code rows} of {@code key}, and any number of its {@code matches}. */
    abstract void emitRowsOfKey(
            String key,
            PeekingIterator<KeyedRow> rows,
            PeekingIterator<KeyedRow> matches,
            WatermarkRange matchWatermark);

    /** Returns the time through which matches are used. */
    abstract WatermarkRange computeMatchWatermark(WatermarkRange mainWatermark, WatermarkRange matchWatermark);

    /** Selects the row that the alias refers to. */
    final void loadMatch(@Nullable KeyedRow match) {
        currentMatch = match;
    }
}
