package io.eventd.audit.operator;

import io.eventd.audit.aggregate.BoundedValue;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.WatermarkRange;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.expression.SequenceFunction;
import io.eventd.core.plan.SequenceCall;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.value.Value;
import java.util.ArrayList;
import java.util.List;

/** Orders the rows of each key, and computes the sequence functions from the rows before each. */
final class ReferenceSequence extends ReferenceOperator {
    private final SequenceNode node;

    private final List<ReferenceSequenceCall> calls = new ArrayList<>();

    ReferenceSequence(SequenceNode node, SpillDirectory spillDirectory) {
        super(node, List.of(new OperatorInput(node.input(), node.by(), true, spillDirectory.createInputSorter())));
        this.node = node;

        for (SequenceCall call : node.calls()) {
            ExpressionCompiler compiler = createCompiler(node.fields().subList(0, call.visibleFieldCount()));
            calls.add(ReferenceSequenceCall.compile(SequenceFunction.of(call.call()), compiler, spillDirectory));
        }
    }

    @Override
    protected ExpressionEvaluator resolveSequenceCall(Expression.Call call, int visibleFieldCount) {
        ReferenceSequenceCall compiled = calls.get(node.findCallIndex(call, visibleFieldCount));
        return event -> {
            BoundedValue result = compiled.getResult();
            if (!result.bounds().isEmpty()) {
                uncertainTimes().addTime(event.eventTime, UnverifiableReason.SKETCH_ERROR);
            }
            return new Value().set(result.exact());
        };
    }

    @Override
    void emitRows(List<WatermarkRange> watermarks) {
        Long expireMillis = node.expireMillis();
        PeekingIterator<KeyedRow> rows = inputs().getFirst().sortRows();
        KeyedRow previous = null;
        long minInfluencingTime = Long.MIN_VALUE;
        boolean orderKnown = true;
        while (rows.hasNext()) {
            KeyedRow row = rows.next();
            if (!isReleased(row, row.time(), watermarks.getFirst())) {
                continue;
            }
            if (previous == null
                    || !previous.key().equals(row.key())
                    || (expireMillis != null && row.time() - previous.time() > expireMillis)) {
                calls.forEach(ReferenceSequenceCall::reset);
                minInfluencingTime = expireMillis == null ? Long.MIN_VALUE : row.time() - expireMillis;
                orderKnown = true;
            }
            previous = row;
            orderKnown &= !rows.hasNext(row::hasAmbiguousOrderWith);
            if (!orderKnown) {
                uncertainTimes().addTime(row.time(), UnverifiableReason.DEDUPE_RACE);
            }
            inheritUncertainty(row, inputs().getFirst(), minInfluencingTime, row.time());
            calls.forEach(call -> call.addRow(loadRow(row)));
            emitRow(row.header(), row);
        }
    }
}
