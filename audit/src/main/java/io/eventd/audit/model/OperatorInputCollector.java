package io.eventd.audit.model;

import io.eventd.audit.operator.ProjectedRow;
import io.eventd.audit.operator.RowHeader;
import io.eventd.audit.operator.RowProjection;
import io.eventd.audit.row.Row;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Derives the rows of one input of a keyed operator from the events of one source in one epoch. */
record OperatorInputCollector(OperatorLateness lateness, RowProjection projection, int inputId, int epochIndex) {
    /**
     * Passes all rows of the event to {@code rows}, or none.
     *
     * @param rejections receives each metric that rejects the event
     */
    void collectRows(
            Row eventRow,
            long eventTime,
            long watermark,
            Consumer<OperatorRow> rows,
            BiConsumer<String, RejectionReason> rejections) {
        try {
            if (!projection.hasRow(eventRow)) {
                return;
            }
            OperatorLateness.Verdict verdict = lateness.judgeEvent(eventTime, watermark);
            List<ProjectedRow> projected = verdict.accepted() ? projection.projectRows(eventRow) : List.of();
            // Equal for duplicates in different partitions, as long as they are on time.
            long readWatermark = watermark == RowHeader.NEVER_LATE ? watermark : Math.max(watermark, eventTime - 1);
            for (int rowIndex = 0; rowIndex < projected.size(); rowIndex++) {
                rows.accept(new OperatorRow(
                        inputId,
                        rowIndex,
                        epochIndex,
                        readWatermark,
                        verdict.lateForOrdering(),
                        projected.get(rowIndex)));
            }
            verdict.lateMetricNames().forEach(metric -> rejections.accept(metric, RejectionReason.LATE));
        } catch (RejectedException e) {
            lateness.listMetricNames().forEach(metric -> rejections.accept(metric, e.reason()));
        }
    }
}
