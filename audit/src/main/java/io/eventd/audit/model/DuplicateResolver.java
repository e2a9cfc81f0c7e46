package io.eventd.audit.model;

import io.eventd.audit.sort.ExternalSorter;
import io.eventd.audit.sort.OrderedEncoding;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Groups the events of one source by id, and records the outcome that {@link DedupeRules} gives each. Live input and each backfill
 * are resolved separately. If a backfill and the live input after it each accept a copy, only one counts in that backfill's metrics.
 */
final class DuplicateResolver {
    /** A longer run is not buffered, and is recorded as ambiguous. */
    private static final int MAX_RUN_LENGTH = 50_000;

    private static final int LIVE_INDEX = -1;

    private final ExternalSorter sorter;
    private final ByteWriter row = new ByteWriter();
    private final DedupeRules rules;
    private final long retentionBound;
    private final OutcomeCollector liveOutcomes;
    private final List<BackfillRead> backfills = new ArrayList<>();

    /** Receives the events of live input or of one backfill. */
    interface EventSink {
        void addEvent(String id, ClassifiedEvent event);
    }

    /** @param endOffsets the cutover offset of each partition, by its index */
    record BackfillRead(OutcomeCollector outcomes, SourceConsumers consumers, Map<Integer, Long> endOffsets) {
        boolean precedesEvent(ClassifiedEvent event) {
            return event.position().offset()
                    >= endOffsets.getOrDefault(event.position().partitionIndex(), 0L);
        }
    }

    /** @param backfillIndex an index into {@link #backfills}, or {@link #LIVE_INDEX} */
    private record KeyedEvent(String id, int backfillIndex, ClassifiedEvent event) {
        static KeyedEvent read(ByteReader row) {
            String id = row.readString();
            // The time only orders the rows.
            OrderedEncoding.readLong(row);
            return new KeyedEvent(id, (int) row.readSigned(), ClassifiedEvent.read(row));
        }
    }

    /** @param retentionBound events at or before this time may have been deleted */
    DuplicateResolver(
            SpillDirectory spillDirectory, long withinMillis, long retentionBound, OutcomeCollector liveOutcomes) {
        this.sorter = spillDirectory.createSorter();
        this.rules = new DedupeRules(withinMillis);
        this.retentionBound = retentionBound;
        this.liveOutcomes = liveOutcomes;
    }

    void addLiveEvent(String id, ClassifiedEvent event) {
        addEvent(id, LIVE_INDEX, event);
    }

    EventSink addBackfill(BackfillRead backfill) {
        int backfillIndex = backfills.size();
        backfills.add(backfill);
        return (id, event) -> addEvent(id, backfillIndex, event);
    }

    private void addEvent(String id, int backfillIndex, ClassifiedEvent event) {
        row.clear().writeString(id);
        OrderedEncoding.writeLong(row, event.time());
        row.writeSigned(backfillIndex);
        sorter.add(event.write(row));
    }

    /**
     * Records the outcome of every event. A run is a sequence of events with one id, each within {@code withinMillis}
     * of the previous one.
     */
    void resolveAll() {
        long withinMillis = rules.withinMillis();
        PeekingIterator<KeyedEvent> events = new PeekingIterator<>(sorter, KeyedEvent::read);
        List<KeyedEvent> run = new ArrayList<>();
        boolean ambiguous = false;
        while (events.hasNext()) {
            KeyedEvent candidate = events.next();
            long time = candidate.event().time();
            run.add(candidate);
            ambiguous |= run.size() > MAX_RUN_LENGTH || time <= retentionBound + withinMillis;
            boolean endOfRun = !events.hasNext(
                    next -> next.id().equals(candidate.id()) && next.event().time() - time <= withinMillis);
            if (ambiguous) {
                run.forEach(keyed -> getOutcomes(keyed.backfillIndex()).recordPossibleDuplicate(keyed.event()));
                run.clear();
                ambiguous = !endOfRun;
            } else if (endOfRun) {
                resolveRun(run);
                run.clear();
            }
        }
    }

    private OutcomeCollector getOutcomes(int backfillIndex) {
        return backfillIndex == LIVE_INDEX
                ? liveOutcomes
                : backfills.get(backfillIndex).outcomes();
    }

    private void resolveRun(List<KeyedEvent> run) {
        List<DedupeOutcome> live = new ArrayList<>(rules.resolveEvents(selectEvents(run, LIVE_INDEX)));
        for (int index = 0; index < backfills.size(); index++) {
            resolveBackfill(backfills.get(index), selectEvents(run, index), live);
        }
        live.forEach(outcome -> outcome.recordIn(liveOutcomes));
    }

    private static List<ClassifiedEvent> selectEvents(List<KeyedEvent> run, int backfillIndex) {
        return run.stream()
                .filter(keyed -> keyed.backfillIndex() == backfillIndex)
                .map(KeyedEvent::event)
                .toList();
    }

    /**
     * Records the outcomes of a backfill's events. A live event that competes with one is recorded with them, as far as it feeds
     * the backfill's metrics, and loses those inputs in {@code live}.
     */
    private void resolveBackfill(BackfillRead backfill, List<ClassifiedEvent> events, List<DedupeOutcome> live) {
        List<DedupeOutcome> outcomes = rules.resolveEvents(events);
        List<DedupeOutcome> storing =
                outcomes.stream().filter(DedupeOutcome::mayStoreId).toList();
        NavigableSet<Long> storedTimes =
                streamEvents(storing).map(ClassifiedEvent::time).collect(Collectors.toCollection(TreeSet::new));
        List<DedupeOutcome> competing = new ArrayList<>();
        for (int index = 0; index < live.size(); index++) {
            DedupeOutcome outcome = live.get(index);
            if (outcome.mayStoreId()
                    && outcome.events().stream()
                            .anyMatch(
                                    event -> backfill.precedesEvent(event) && rules.isDuplicate(event, storedTimes))) {
                competing.add(outcome.mapEvents(event -> event.retainInputsOf(backfill.consumers())));
                live.set(index, outcome.mapEvents(event -> event.removeInputsOf(backfill.consumers())));
            }
        }
        if (competing.isEmpty()) {
            outcomes.forEach(outcome -> outcome.recordIn(backfill.outcomes()));
            return;
        }
        List<DedupeOutcome> candidates =
                Stream.concat(storing.stream(), competing.stream()).toList();
        List<ClassifiedEvent> allEvents =
                Stream.concat(events.stream(), streamEvents(competing)).toList();
        LongSummaryStatistics times =
                allEvents.stream().mapToLong(ClassifiedEvent::time).summaryStatistics();
        if (times.getMax() - times.getMin() > rules.withinMillis()
                || candidates.stream().anyMatch(outcome -> outcome.kind() != DedupeOutcome.Kind.ONE_PROCESSED)) {
            allEvents.forEach(backfill.outcomes()::recordPossibleDuplicate);
            return;
        }
        backfill.outcomes().recordExactlyOneOf(streamEvents(candidates).toList());
        // The other events are duplicates or are rejected, so they have no inputs in either order.
        outcomes.stream()
                .filter(outcome -> !outcome.mayStoreId())
                .forEach(outcome -> outcome.recordIn(backfill.outcomes()));
    }

    private static Stream<ClassifiedEvent> streamEvents(List<DedupeOutcome> outcomes) {
        return outcomes.stream().flatMap(outcome -> outcome.events().stream());
    }
}
