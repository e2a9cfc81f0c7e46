package io.eventd.engine.localagg;

import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.RejectedException;
import io.eventd.engine.output.OutputCollector;
import io.eventd.engine.shuffle.ShuffleMessage;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts the outcome of every event, and emits a dead letter for each rejected one. */
public final class EventOutcomeRecorder implements OutcomeRecorder {
    private final List<String> allMetricNames;
    private final EventDecoder decoder;
    private final Consumer<byte[]> downstream;
    private final OutputCollector output;

    /** Null unless the events are read for the second time, and so have been counted before. */
    private final @Nullable EarlierRejections earlierRejections;

    private long counted;
    private long filtered;
    private long duplicates;
    private long deadLetters;
    private long skipped;
    private long partlyCounted;
    private long lateInStream;

    EventOutcomeRecorder(
            List<String> allMetricNames,
            EventDecoder decoder,
            @Nullable EarlierRejections earlierRejections,
            Consumer<byte[]> downstream) {
        this.earlierRejections = earlierRejections;
        this.decoder = decoder;
        this.downstream = downstream;
        this.allMetricNames = allMetricNames;
        output = new OutputCollector(downstream);
    }

    @Override
    public void recordAccepted(boolean aggregated) {
        if (aggregated) {
            counted++;
        } else {
            filtered++;
        }
    }

    @Override
    public void recordLateInStream() {
        lateInStream++;
    }

    public void recordDuplicate() {
        duplicates++;
    }

    public void recordSkipped() {
        skipped++;
    }

    /** Records an event that was rejected for all metrics of its source. */
    public void recordRejected(Event event, RejectedException rejection) {
        recordRejected(event, rejection, allMetricNames, false);
    }

    @Override
    public void recordRejected(
            Event event, RejectedException rejection, List<String> metricNames, boolean partlyAggregated) {
        if (earlierRejections != null && earlierRejections.wasRejected(event, rejection)) {
            return;
        }
        deadLetters++;
        partlyCounted += partlyAggregated ? 1 : 0;
        Long backfillId = earlierRejections == null ? null : earlierRejections.backfillId();
        output.collectDeadLetter(
                event, DeadLetter.encode(event, decoder.renderJson(event), rejection, metricNames, backfillId));
    }

    public void flush() {
        output.flush();
        if (earlierRejections != null) {
            return;
        }
        EventCounters counters = new EventCounters(
                counted, filtered, duplicates, deadLetters, skipped, partlyCounted, lateInStream, 0, Map.of());
        downstream.accept(new ShuffleMessage.Counters(counters).encode());
        counted = filtered = duplicates = deadLetters = skipped = partlyCounted = lateInStream = 0;
    }
}
