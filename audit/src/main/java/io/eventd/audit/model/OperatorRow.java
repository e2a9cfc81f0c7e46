package io.eventd.audit.model;

import io.eventd.audit.operator.ProjectedRow;

/**
 * A row that an event supplies to a keyed operator. See {@link RowHeader} for the epoch and the lateness.
 *
 * @param inputId identifies the operator's input in the {@link OperatorGraph}
 * @param rowIndex its index among the rows that its event supplies to that input
 */
record OperatorRow(
        int inputId, int rowIndex, int epochIndex, long readWatermark, boolean lateForOrdering, ProjectedRow content)
        implements ConsumerInput {}
