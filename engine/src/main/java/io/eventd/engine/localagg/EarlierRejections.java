package io.eventd.engine.localagg;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.event.SchemaPendingException;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.engine.JobSpec;
import io.eventd.engine.backfill.BackfillPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Tells whether an event that a backfill rejects already has a dead letter, by evaluating it with the definitions that last
 * read it. Those are compiled at the first rejection.
 */
final class EarlierRejections implements OutcomeRecorder {
    private final BackfillPlan backfill;
    private final SourceNode source;
    private final EventDecoderFactory decoderFactory;
    private final Map<Long, Predicate<Event>> rejectionTestsByBackfill = new HashMap<>();
    private boolean rejected;

    EarlierRejections(BackfillPlan backfill, SourceNode source, EventDecoderFactory decoderFactory) {
        this.backfill = backfill;
        this.source = source;
        this.decoderFactory = decoderFactory;
    }

    long backfillId() {
        return backfill.id();
    }

    boolean wasRejected(Event event, RejectedException rejection) {
        if (rejection.reason() == RejectionReason.FUTURE) {
            return true;
        }
        return rejectionTestsByBackfill
                .computeIfAbsent(
                        backfill.findOldestUnreadId(event.topic, event.partition, event.offset),
                        this::createRejectionTest)
                .test(event);
    }

    private Predicate<Event> createRejectionTest(long backfillId) {
        return backfill.findJobBefore(backfillId)
                .flatMap(job -> job.plan().sources().stream()
                        .filter(previous -> previous.config().readsAnyOf(source.topics()))
                        .findFirst()
                        .map(previous -> compileRejectionTest(job, previous)))
                .orElse(anyEvent -> false);
    }

    private Predicate<Event> compileRejectionTest(JobSpec job, SourceNode previousSource) {
        CompiledSource compiled = CompiledSource.of(job.plan(), job.rowLayouts(), previousSource);
        EventDecoder decoder = decoderFactory.createDecoder(compiled, null);
        LocalAggregation aggregation = previousSource.isTable()
                ? null
                : new LocalAggregation(job, compiled.consumers(), true, this, discardedMessage -> {});
        Event copy = compiled.createEvent();
        return event -> {
            rejected = false;
            try {
                if (decodeCopy(event, decoder, copy) && aggregation != null) {
                    compiled.writeDedupeId(copy, new ByteWriter());
                    aggregation.processEvent(copy, MIN_TIME);
                }
                return rejected;
            } catch (RejectedException rejection) {
                return true;
            }
        };
    }

    /** Waits for a pending schema, because the backfill has already processed the event and cannot suspend it. */
    private static boolean decodeCopy(Event event, EventDecoder decoder, Event copy) {
        while (true) {
            copy.topic = event.topic;
            copy.partition = event.partition;
            copy.offset = event.offset;
            copy.timestamp = event.timestamp;
            copy.key = event.key;
            copy.headers.clear();
            event.headers.forEach(copy.headers::set);
            copy.setValue(event.copyValue());
            try {
                return decoder.decode(copy);
            } catch (SchemaPendingException pending) {
                pending.retrySignal().handle((result, failure) -> true).join();
            }
        }
    }

    @Override
    public void recordAccepted(boolean aggregated) {}

    @Override
    public void recordRejected(
            Event event, RejectedException rejection, List<String> metricNames, boolean partlyAggregated) {
        rejected = true;
    }

    @Override
    public void recordLateInStream() {}
}
