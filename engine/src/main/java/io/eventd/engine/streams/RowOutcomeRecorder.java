package io.eventd.engine.streams;

import io.eventd.core.event.Event;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.metric.CompiledOperator;
import io.eventd.core.plan.OperatorReach;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.RejectedException;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.localagg.OutcomeRecorder;
import io.eventd.engine.output.OutputCollector;
import io.eventd.engine.shuffle.ShuffleMessage;
import io.eventd.engine.stage.StageContext;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Emits a dead letter for each rejected row of one keyed operator, and counts those and its lookup misses. The row's
 * event already has its outcome from the source.
 */
final class RowOutcomeRecorder implements OutcomeRecorder {
    private final CompiledOperator compiled;
    private final List<String> allMetricNames;
    private final Consumer<byte[]> downstream;
    private final OutputCollector output;

    /** Null unless the operator receives rows that an earlier instance has processed. */
    private final @Nullable BackfillPlan backfill;

    /** Null if {@link #backfill} is. */
    private final @Nullable ReportedRowFilter reportedRowFilter;

    private final LongFunction<RepairIndex> repairReader;
    private @Nullable RepairIndex repairs;

    private long rejectedRowCount;
    private long lookupMissCount;

    RowOutcomeRecorder(
            StageContext context,
            CompiledOperator compiled,
            @Nullable BackfillPlan backfill,
            boolean isBackfillRead,
            Consumer<byte[]> downstream) {
        this.backfill = backfill == null || backfill.backfill().withoutState() ? null : backfill;
        this.compiled = compiled;
        this.downstream = downstream;
        allMetricNames = new OperatorReach(compiled.operator())
                .findMetricNames(context.job().plan());
        repairReader = context.repairReader();
        output = new OutputCollector(downstream);
        reportedRowFilter = this.backfill == null
                ? null
                : new ReportedRowFilter(
                        context, compiled.operator().stateName(), this.backfill.id(), isBackfillRead, output);
    }

    @Override
    public void recordAccepted(boolean aggregated) {}

    @Override
    public void recordLateInStream() {}

    void recordLookupMiss() {
        lookupMissCount++;
    }

    /** Records a row that was rejected for all metrics downstream. */
    void recordRejected(Event row, RejectedException rejection) {
        recordRejected(row, rejection, allMetricNames, false);
    }

    /**
     * A retraction fails exactly as its row did, so it has nothing to retract. A backfill repeats no dead letter,
     * except that of a repaired event.
     */
    @Override
    public void recordRejected(
            Event row, RejectedException rejection, List<String> metricNames, boolean partlyAggregated) {
        if (row.weight <= 0) {
            return;
        }
        BackfillPlan rereadingBackfill = findRereadingBackfill(row);
        Long backfillId = rereadingBackfill == null ? null : rereadingBackfill.id();
        rejectedRowCount += backfillId == null ? 1 : 0;
        String streamName = compiled.operator().streamName();
        RejectedException explained = DecimalHint.addTo(rejection, compiled.operator());
        byte[] json = DeadLetter.encodeRow(row, streamName, compiled.renderRow(), explained, metricNames, backfillId);
        if (reportedRowFilter != null
                && rereadingBackfill != null
                && rereadingBackfill.hasEarlierVersions(metricNames)
                && !isRepaired(row, rereadingBackfill)) {
            reportedRowFilter.addDeadLetter(json);
        } else {
            output.collectDeadLetter(row, json);
        }
    }

    private boolean isRepaired(Event row, BackfillPlan rereadingBackfill) {
        if (repairs == null) {
            repairs = repairReader.apply(rereadingBackfill.backfill().repairsEndOffset());
        }
        return repairs.hasRecord(row.topic, row.partition, row.offset);
    }

    /** Returns null unless the row's event has been read for the second time. */
    private @Nullable BackfillPlan findRereadingBackfill(Event row) {
        return backfill != null
                        && backfill.findRange(row.topic, row.partition)
                                .filter(range -> row.offset < range.endOffset())
                                .isPresent()
                ? backfill
                : null;
    }

    /** See {@link ReportedRowFilter#advance}. It must precede {@link #flush}. */
    boolean emitDeferredDeadLetters(boolean isBackfillRead) {
        return reportedRowFilter != null && reportedRowFilter.advance(isBackfillRead);
    }

    void flush() {
        output.flush();
        if (rejectedRowCount > 0 || lookupMissCount > 0) {
            Map<String, Long> lookupMisses =
                    lookupMissCount == 0 ? Map.of() : Map.of(compiled.operator().stateName(), lookupMissCount);
            downstream.accept(
                    new ShuffleMessage.Counters(EventCounters.ofRows(rejectedRowCount, lookupMisses)).encode());
            rejectedRowCount = lookupMissCount = 0;
        }
    }
}
