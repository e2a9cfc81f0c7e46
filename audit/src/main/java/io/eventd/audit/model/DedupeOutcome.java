package io.eventd.audit.model;

import java.util.List;
import java.util.function.UnaryOperator;

/** What {@code dedupe} has done with one event, or with copies of one in different partitions. */
record DedupeOutcome(Kind kind, List<ClassifiedEvent> events) {
    enum Kind {
        /** Exactly one of the events was processed, and the others were duplicates. */
        ONE_PROCESSED,
        DUPLICATE,
        POSSIBLE_DUPLICATE
    }

    static DedupeOutcome of(Kind kind, ClassifiedEvent event) {
        return new DedupeOutcome(kind, List.of(event));
    }

    /** Returns true if later events may be duplicates of one of these. */
    boolean mayStoreId() {
        return kind != Kind.DUPLICATE && events.stream().anyMatch(ClassifiedEvent::storesDedupeId);
    }

    DedupeOutcome mapEvents(UnaryOperator<ClassifiedEvent> mapper) {
        return new DedupeOutcome(kind, events.stream().map(mapper).toList());
    }

    void recordIn(OutcomeCollector outcomes) {
        switch (kind) {
            case ONE_PROCESSED -> outcomes.recordExactlyOneOf(events);
            case DUPLICATE -> events.forEach(outcomes::recordDuplicate);
            case POSSIBLE_DUPLICATE -> events.forEach(outcomes::recordPossibleDuplicate);
        }
    }
}
