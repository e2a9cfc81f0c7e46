package io.eventd.engine.dedupe;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.plan.SourceNode;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.localagg.EventDecoderFactory;
import io.eventd.engine.localagg.SourceContext;
import io.eventd.engine.shuffle.ShuffleMessage;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.watermark.BackfillTracker;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The deduplicators of one source: that of its live events, and one for each backfill. Nothing in a backfill is late, so none
 * of its ids expires until it has been read. They then expire as those of live input do; see {@link CutoverDeduplicator}.
 */
final class DedupeSource {
    private final StageContext context;
    private final SourceNode source;
    private final Consumer<byte[]> downstream;
    private final DedupeStateStore liveIds;
    private final SourceDeduplicator liveDeduplicator;
    private final CutoverDeduplicator cutover;

    /** A backfill without state precedes the live events of each partition, and shares {@link #liveIds} with them. */
    private final Map<Long, DedupeStateStore> idsByBackfill = new HashMap<>();

    /** Each is created for the first event. */
    private final Map<Long, SourceDeduplicator> deduplicatorByBackfill = new HashMap<>();

    DedupeSource(
            StageContext context,
            SourceNode source,
            DedupeNamespaces namespaces,
            BackfillTracker backfills,
            Consumer<byte[]> downstream) {
        this.context = context;
        this.source = source;
        this.downstream = downstream;
        liveIds = namespaces.openStore(source, null);
        SourceContext live = createContext(null);
        cutover = new CutoverDeduplicator(live);
        liveDeduplicator = new SourceDeduplicator(live, liveIds, cutover);
        for (BackfillPlan backfill : BackfillPlan.listAll(context.job())) {
            if (!backfill.readsSource(source)) {
                continue;
            }
            if (backfill.backfill().withoutState()) {
                idsByBackfill.put(backfill.id(), liveIds);
            } else {
                DedupeStateStore ids = namespaces.openStore(source, backfill);
                idsByBackfill.put(backfill.id(), ids);
                cutover.addBackfill(backfill, ids, backfills.isRead(backfill.id()));
            }
        }
    }

    private SourceContext createContext(@Nullable BackfillPlan backfill) {
        // The events are already decoded and repaired.
        EventDecoderFactory decoderFactory =
                (compiled, repairingBackfill) -> context.decoderFactory().apply(compiled);
        return SourceContext.create(context.job(), source, backfill, decoderFactory, downstream);
    }

    void processEvents(ShuffleMessage.Events events) {
        SourceDeduplicator deduplicator = events.backfillId() == ShuffleMessage.Events.LIVE
                ? liveDeduplicator
                : deduplicatorByBackfill.computeIfAbsent(
                        events.backfillId(),
                        backfillId -> new SourceDeduplicator(
                                createContext(BackfillPlan.of(context.job(), backfillId)),
                                Objects.requireNonNull(idsByBackfill.get(backfillId)),
                                null));
        deduplicator.processEvents(events.keyGroup(), events.entries());
    }

    void prepareCheckpoint(long streamTime, BackfillTracker backfills) {
        liveDeduplicator.flush();
        deduplicatorByBackfill.values().forEach(SourceDeduplicator::flush);
        deduplicatorByBackfill.keySet().removeIf(backfills::isRead);
        long minEventTime = liveDeduplicator.computeMinEventTime(streamTime);
        cutover.prepareCheckpoint(minEventTime, backfills);
        boolean retainsLiveIds = idsByBackfill.entrySet().stream()
                .anyMatch(backfill -> backfill.getValue().equals(liveIds) && !backfills.isRead(backfill.getKey()));
        liveIds.expireIds(retainsLiveIds ? MIN_TIME : minEventTime);
    }
}
