package io.eventd.audit.model;

import io.eventd.audit.operator.RowHeader;
import io.eventd.audit.scope.MetricVersionHistory;

/** Receives each surviving row that a metric does not get, because it was rejected after a keyed operator. */
public interface RowDeadLetterExpectations {
    void addExpectation(RowHeader row, MetricVersionHistory history);
}
