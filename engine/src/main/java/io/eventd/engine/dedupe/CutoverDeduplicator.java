package io.eventd.engine.dedupe;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.event.Event;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.RejectedException;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.localagg.LocalAggregation;
import io.eventd.engine.localagg.OutcomeRecorder;
import io.eventd.engine.localagg.SourceContext;
import io.eventd.engine.watermark.BackfillTracker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Deduplicates live events against the events of backfills. Live input has no id for an event that it rejected, so it accepts a
 * copy of an event that a backfill counts. The backfill's metrics get whichever of the two is processed first. The other metrics, the
 * counters and the dead letters do not depend on that order.
 */
final class CutoverDeduplicator {
    private final SourceContext live;

    /** Those that are unread, or still have ids. */
    private final List<TrackedBackfill> backfills = new ArrayList<>();

    /** Those of {@link #backfills} that have counted a copy of the current event. */
    private final List<TrackedBackfill> countingBackfills = new ArrayList<>();

    private final Map<List<TrackedBackfill>, LocalAggregation> aggregationsByExcludedBackfills = new HashMap<>();

    /** Records the outcome that an event has for all metrics, and emits no aggregate. */
    private @Nullable LocalAggregation outcomeEvaluation;

    private final class TrackedBackfill {
        final BackfillPlan plan;
        final DedupeStateStore ids;
        boolean read;

        /** Evaluates an event for the backfill's metrics, and has no effect. */
        @Nullable
        LocalAggregation evaluation;

        TrackedBackfill(BackfillPlan plan, DedupeStateStore ids, boolean read) {
            this.plan = plan;
            this.ids = ids;
            this.read = read;
        }

        boolean acceptsEvent(Event event, long streamTime) {
            if (evaluation == null) {
                evaluation = createAggregation(plan::feedsMetric, new IgnoredOutcomes(), discardedMessage -> {});
            }
            return evaluation.processEvent(event, streamTime);
        }

        boolean isExpired() {
            return read && !ids.hasIds();
        }
    }

    private static final class IgnoredOutcomes implements OutcomeRecorder {
        @Override
        public void recordAccepted(boolean aggregated) {}

        @Override
        public void recordRejected(
                Event event, RejectedException rejection, List<String> metricNames, boolean partlyAggregated) {}

        @Override
        public void recordLateInStream() {}
    }

    CutoverDeduplicator(SourceContext live) {
        this.live = live;
    }

    void addBackfill(BackfillPlan plan, DedupeStateStore ids, boolean read) {
        backfills.add(new TrackedBackfill(plan, ids, read));
        backfills.removeIf(TrackedBackfill::isExpired);
    }

    /**
     * Aggregates a live event that duplicates no other live event. Returns true if its id must be stored.
     *
     * @param fullAggregation feeds all metrics
     */
    boolean processEvent(
            int keyGroup, ByteReader id, int idHash, Event event, long streamTime, LocalAggregation fullAggregation) {
        if (backfills.isEmpty()) {
            return fullAggregation.processEvent(event, streamTime);
        }
        countingBackfills.clear();
        for (int index = 0; index < backfills.size(); index++) {
            if (backfills.get(index).ids.isDuplicate(keyGroup, id, idHash, event.eventTime)) {
                countingBackfills.add(backfills.get(index));
            }
        }
        boolean accepted = countingBackfills.isEmpty()
                ? fullAggregation.processEvent(event, streamTime)
                : aggregateForOtherMetrics(event, streamTime);
        for (int index = 0; accepted && index < backfills.size(); index++) {
            TrackedBackfill backfill = backfills.get(index);
            if (!backfill.read && !countingBackfills.contains(backfill) && backfill.acceptsEvent(event, streamTime)) {
                backfill.ids.addId(keyGroup, id, idHash, event.eventTime);
            }
        }
        return accepted;
    }

    private boolean aggregateForOtherMetrics(Event event, long streamTime) {
        aggregationsByExcludedBackfills
                .computeIfAbsent(
                        List.copyOf(countingBackfills),
                        excluded -> createAggregation(
                                name -> excluded.stream().noneMatch(backfill -> backfill.plan.feedsMetric(name)),
                                new IgnoredOutcomes(),
                                live.downstream()))
                .processEvent(event, streamTime);
        if (outcomeEvaluation == null) {
            outcomeEvaluation = createAggregation(name -> true, live.outcomeRecorder(), discardedMessage -> {});
        }
        return outcomeEvaluation.processEvent(event, streamTime);
    }

    /** Compiles all metrics before it selects some, so that it reads events in the layout of live input. */
    private LocalAggregation createAggregation(
            Predicate<String> includesMetric, OutcomeRecorder outcomeRecorder, Consumer<byte[]> downstream) {
        PipelinePlan plan = live.job().plan();
        CompiledSource compiled = CompiledSource.of(plan, live.job().rowLayouts(), live.source());
        return new LocalAggregation(
                live.job(),
                compiled.consumers().selectMetrics(plan, includesMetric),
                live.acceptsLateEvents(),
                outcomeRecorder,
                downstream);
    }

    /** @param minEventTime live input rejects earlier events, so a backfill that has been read needs no ids for them */
    void prepareCheckpoint(long minEventTime, BackfillTracker tracker) {
        aggregationsByExcludedBackfills.values().forEach(LocalAggregation::flush);
        if (outcomeEvaluation != null) {
            outcomeEvaluation.flush();
        }
        for (TrackedBackfill backfill : backfills) {
            backfill.read = tracker.isRead(backfill.plan.id());
            backfill.ids.expireIds(backfill.read ? minEventTime : MIN_TIME);
            if (backfill.evaluation != null) {
                backfill.evaluation.flush();
            }
        }
        if (backfills.removeIf(TrackedBackfill::isExpired)) {
            aggregationsByExcludedBackfills.clear();
            outcomeEvaluation = null;
        }
    }
}
