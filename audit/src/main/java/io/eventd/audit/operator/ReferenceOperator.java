package io.eventd.audit.operator;

import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.row.OriginRows;
import io.eventd.audit.row.Row;
import io.eventd.audit.scope.WatermarkRange;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.event.Event;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.plan.TableNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A keyed operator, and the origin of the rows that it emits. It runs once, after its inputs are complete. */
public abstract sealed class ReferenceOperator extends OriginRows
        permits ReferenceTable, MatchingOperator, ReferenceSequence {
    private final KeyedOperatorNode node;
    private final List<OperatorInput> inputs;
    private final UncertainTimes uncertainTimes = new UncertainTimes();
    private final List<RowConsumer> consumers = new ArrayList<>();
    private final Event event = new Event(0);
    private @Nullable KeyedRow currentRow;

    /** Receives the output. {@code row} is valid only during the call. */
    public interface RowConsumer {
        void acceptRow(RowHeader header, Row row);

        /** Receives a row that the operator rejected in place of its output. */
        void acceptRejection(RowHeader header);
    }

    ReferenceOperator(KeyedOperatorNode node, List<OperatorInput> inputs) {
        super(node);
        this.node = node;
        this.inputs = inputs;
    }

    public static ReferenceOperator create(KeyedOperatorNode node, SpillDirectory spillDirectory) {
        return switch (node) {
            case TableNode table -> new ReferenceTable(table, spillDirectory);
            case LookupNode lookup -> new ReferenceLookup(lookup, spillDirectory);
            case JoinNode join -> new ReferenceJoin(join, spillDirectory);
            case SequenceNode sequence -> new ReferenceSequence(sequence, spillDirectory);
        };
    }

    public final KeyedOperatorNode node() {
        return node;
    }

    public final List<OperatorInput> inputs() {
        return inputs;
    }

    /** Is complete after {@link #run}. */
    public final UncertainTimes uncertainTimes() {
        return uncertainTimes;
    }

    public final void addConsumer(RowConsumer consumer) {
        consumers.add(consumer);
    }

    /**
     * Emits the rows that survive.
     *
     * @param watermarks of each input, at the audited checkpoint
     */
    public final void run(List<WatermarkRange> watermarks) {
        emitRows(watermarks);
        uncertainTimes.addAll(inputs.getFirst().uncertainTimes());
    }

    abstract void emitRows(List<WatermarkRange> watermarks);

    @Override
    public ExpressionEvaluator resolveField(Expression.Field field) {
        int fieldIndex = inputs.getFirst().registerField(field.path());
        return _ -> Objects.requireNonNull(currentRow).content().readField(fieldIndex);
    }

    /** Makes compiled expressions read {@code row}, and returns the event to evaluate them on. */
    final Event loadRow(KeyedRow row) {
        currentRow = row;
        event.eventTime = row.time();
        return select(createRow(event));
    }

    /** Only a lookup leaves lateness to its consumers. */
    final void emitRow(RowHeader header, KeyedRow row) {
        RowHeader emitted = node instanceof LookupNode ? header : header.withoutWatermark();
        consumers.forEach(consumer -> consumer.acceptRow(emitted, createRow(loadRow(row))));
    }

    final void rejectRow(KeyedRow row) {
        consumers.forEach(consumer -> consumer.acceptRejection(row.header()));
    }

    /** Returns true if {@code watermark} has certainly reached {@code time}, which the output for {@code row} awaits. */
    final boolean isReleased(KeyedRow row, long time, WatermarkRange watermark) {
        if (time > watermark.min() && time <= watermark.max()) {
            uncertainTimes.addTime(row.time(), UnverifiableReason.OPERATOR_TIMING);
        }
        return time <= watermark.min();
    }

    /** Declares that the output for {@code row} depends on the rows of {@code input} in an inclusive range of times. */
    final void inheritUncertainty(KeyedRow row, OperatorInput input, long minTime, long maxTime) {
        input.uncertainTimes()
                .findReason(minTime, maxTime)
                .ifPresent(reason -> uncertainTimes.addTime(row.time(), reason));
    }
}
