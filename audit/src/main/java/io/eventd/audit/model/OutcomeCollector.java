package io.eventd.audit.model;

import io.eventd.audit.model.ClassifiedEvent.EventOutcome;
import io.eventd.audit.model.SortedAggregateInput.Certainty;
import io.eventd.audit.scope.CheckpointOffsets;
import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.trace.ResultTrace;
import io.eventd.core.result.RejectionReason;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Records the outcome of each input event: in the event counters, the expected dead letters and the inputs of metrics and keyed operators.
 */
public final class OutcomeCollector {
    private final AggregateInputSorter aggregateInputs;
    private final OperatorGraph operators;
    private final CheckpointOffsets checkpointOffsets;
    private final DeadLetterExpectations deadLetters;
    private final ResultTrace trace;
    private final Map<EventOutcome, CountRange> counts = new EnumMap<>(EventOutcome.class);
    private long eventCount;

    /** A count, which is a range if duplicates in different partitions make it ambiguous. */
    public static final class CountRange {
        public long min;
        public long max;

        void add(boolean certain, boolean possible) {
            min += certain ? 1 : 0;
            max += possible ? 1 : 0;
        }

        @Override
        public String toString() {
            return min == max ? Long.toString(min) : min + " to " + max;
        }
    }

    /** Receives the expected dead letter of every event; null if it has none. */
    public interface DeadLetterExpectations {
        void addExpectation(EventPosition position, long time, Expectation expectation, @Nullable String deadLetter);
    }

    OutcomeCollector(
            AggregateInputSorter aggregateInputs,
            OperatorGraph operators,
            CheckpointOffsets checkpointOffsets,
            DeadLetterExpectations deadLetters,
            ResultTrace trace) {
        this.checkpointOffsets = checkpointOffsets;
        this.aggregateInputs = aggregateInputs;
        this.operators = operators;
        this.deadLetters = deadLetters;
        this.trace = trace;
    }

    public long getEventCount() {
        return eventCount;
    }

    void countEvent() {
        eventCount++;
    }

    public CountRange getCount(EventOutcome outcome) {
        return counts.computeIfAbsent(outcome, _ -> new CountRange());
    }

    void recordSkipped() {
        getCount(EventOutcome.SKIPPED).add(true, true);
    }

    /** Records a valid change to a table, which is filtered if nothing reads the table. */
    void recordChange(EventPosition position, long time, boolean tableIsRead) {
        getCount(tableIsRead ? EventOutcome.COUNTED : EventOutcome.FILTERED).add(true, true);
        deadLetters.addExpectation(position, time, Expectation.REQUIRED, null);
    }

    void recordRejected(EventPosition position, long time, RejectionReason reason, List<String> metricNames) {
        recordProcessed(new ClassifiedEvent(
                position, time, ClassifiedEvent.formatDeadLetter(reason, metricNames), false, List.of(), List.of()));
    }

    void recordProcessed(ClassifiedEvent event) {
        recordOutcome(event, true);
        trace.addRows(event.tracedRows());
    }

    void recordPossibleDuplicate(ClassifiedEvent event) {
        getCount(EventOutcome.DUPLICATE).add(false, true);
        recordOutcome(event, false);
        trace.addPossibleDuplicates(event.tracedRows());
    }

    void recordDuplicate(ClassifiedEvent event) {
        getCount(EventOutcome.DUPLICATE).add(true, true);
        deadLetters.addExpectation(event.position(), event.time(), Expectation.DUPLICATE, null);
        trace.addDuplicates(event.tracedRows());
    }

    /** Records an event whose outcome may depend on deleted records. */
    void recordUnknown(EventPosition position, long time) {
        deadLetters.addExpectation(position, time, Expectation.UNKNOWN, null);
    }

    /** Records that exactly one of {@code candidates} was processed, and that the others were duplicates. */
    void recordExactlyOneOf(List<ClassifiedEvent> candidates) {
        // A checkpoint that includes any of the candidates includes the one that was processed.
        ClassifiedEvent first = Collections.min(
                candidates,
                Comparator.comparingLong(candidate -> checkpointOffsets.findFirstCheckpointId(candidate.position())));
        if (candidates.size() == 1) {
            recordProcessed(first);
            return;
        }
        for (EventOutcome outcome : EventOutcome.values()) {
            getCount(outcome)
                    .add(
                            candidates.stream().allMatch(candidate -> candidate.hasOutcome(outcome)),
                            candidates.stream().anyMatch(candidate -> candidate.hasOutcome(outcome)));
        }
        candidates.stream()
                .skip(1)
                .forEach(_ -> getCount(EventOutcome.DUPLICATE).add(true, true));
        for (ClassifiedEvent candidate : candidates) {
            deadLetters.addExpectation(
                    candidate.position(), candidate.time(), Expectation.OPTIONAL, candidate.deadLetter());
            boolean tracedRowsDiffer = false;
            for (ConsumerInput input : candidate.inputs()) {
                boolean sameInAll = candidates.stream()
                        .allMatch(other -> other.time() == candidate.time()
                                && other.inputs().stream().anyMatch(input::contentEquals));
                if (!sameInAll) {
                    tracedRowsDiffer |= !(input instanceof AggregateInput aggregated)
                            || trace.tracesHistory(aggregated.ownerIndex());
                    addInput(candidate, input, Certainty.POSSIBLE_DUPLICATE);
                } else if (candidate.position().equals(first.position())) {
                    addInput(candidate, input, Certainty.ORDER_UNKNOWN);
                }
            }
            if (tracedRowsDiffer) {
                trace.addPossibleDuplicates(candidate.tracedRows());
            } else if (candidate.position().equals(first.position())) {
                trace.addRows(candidate.tracedRows());
            } else {
                trace.addDuplicates(candidate.tracedRows());
            }
        }
    }

    private void recordOutcome(ClassifiedEvent event, boolean certain) {
        getCount(event.getOutcome()).add(certain, true);
        if (event.hasOutcome(EventOutcome.PARTLY_COUNTED)) {
            getCount(EventOutcome.PARTLY_COUNTED).add(certain, true);
        }
        deadLetters.addExpectation(
                event.position(),
                event.time(),
                certain ? Expectation.REQUIRED : Expectation.OPTIONAL,
                event.deadLetter());
        for (ConsumerInput input : event.inputs()) {
            addInput(event, input, certain ? Certainty.CERTAIN : Certainty.POSSIBLE_DUPLICATE);
        }
    }

    private void addInput(ClassifiedEvent event, ConsumerInput input, Certainty certainty) {
        switch (input) {
            case AggregateInput aggregated ->
                aggregateInputs.add(event.time(), event.position(), List.of(), aggregated, certainty);
            case OperatorRow row -> operators.addRow(event, row, certainty);
        }
    }
}
