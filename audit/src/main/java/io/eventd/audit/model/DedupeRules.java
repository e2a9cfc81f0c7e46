package io.eventd.audit.model;

import io.eventd.audit.model.DedupeOutcome.Kind;
import io.eventd.audit.scope.EventPosition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Decides which events with one id are duplicates, among those of live input or of one backfill. The first event processed
 * wins. Kafka orders events only within a partition, so outcomes that depend on the order across partitions are ambiguous.
 */
record DedupeRules(long withinMillis) {
    /** @param events in time order */
    List<DedupeOutcome> resolveEvents(List<ClassifiedEvent> events) {
        List<DedupeOutcome> outcomes = new ArrayList<>();
        int runStart = 0;
        for (int end = 1; end <= events.size(); end++) {
            if (end == events.size()
                    || events.get(end).time() - events.get(end - 1).time() > withinMillis) {
                outcomes.addAll(resolveRun(events.subList(runStart, end)));
                runStart = end;
            }
        }
        return outcomes;
    }

    boolean isDuplicate(ClassifiedEvent event, NavigableSet<Long> storedTimes) {
        Long nearestTime = storedTimes.ceiling(event.time() - withinMillis);
        return nearestTime != null && nearestTime <= event.time() + withinMillis;
    }

    private List<DedupeOutcome> resolveRun(List<ClassifiedEvent> run) {
        List<ClassifiedEvent> inLogOrder = run.stream()
                .sorted(Comparator.comparing(
                        ClassifiedEvent::position,
                        Comparator.comparingLong(EventPosition::offset).thenComparingInt(EventPosition::eventIndex)))
                .toList();
        if (run.stream().allMatch(candidate -> getPartitionIndex(candidate) == getPartitionIndex(run.getFirst()))) {
            return resolveSinglePartition(inLogOrder);
        }
        return run.getLast().time() - run.getFirst().time() <= withinMillis
                ? resolveAcrossPartitions(inLogOrder)
                : List.of(new DedupeOutcome(Kind.POSSIBLE_DUPLICATE, inLogOrder));
    }

    private List<DedupeOutcome> resolveSinglePartition(List<ClassifiedEvent> run) {
        List<DedupeOutcome> outcomes = new ArrayList<>();
        NavigableSet<Long> seenTimes = new TreeSet<>();
        for (ClassifiedEvent candidate : run) {
            if (isDuplicate(candidate, seenTimes)) {
                outcomes.add(DedupeOutcome.of(Kind.DUPLICATE, candidate));
            } else {
                outcomes.add(DedupeOutcome.of(Kind.ONE_PROCESSED, candidate));
                if (candidate.storesDedupeId()) {
                    seenTimes.add(candidate.time());
                }
            }
        }
        return outcomes;
    }

    /**
     * All events of {@code run} duplicate each other, so exactly one stores the id: the first eligible one of some
     * partition.
     */
    private static List<DedupeOutcome> resolveAcrossPartitions(List<ClassifiedEvent> run) {
        List<DedupeOutcome> outcomes = new ArrayList<>();
        Map<Integer, ClassifiedEvent> firstByPartition = new HashMap<>();
        List<ClassifiedEvent> rejected = new ArrayList<>();
        for (ClassifiedEvent candidate : run) {
            if (firstByPartition.containsKey(getPartitionIndex(candidate))) {
                outcomes.add(DedupeOutcome.of(Kind.DUPLICATE, candidate));
            } else if (candidate.storesDedupeId()) {
                firstByPartition.put(getPartitionIndex(candidate), candidate);
            } else {
                rejected.add(candidate);
            }
        }
        for (ClassifiedEvent candidate : rejected) {
            boolean mayFollowCopy = firstByPartition.keySet().stream()
                    .anyMatch(partitionIndex -> partitionIndex != getPartitionIndex(candidate));
            outcomes.add(DedupeOutcome.of(mayFollowCopy ? Kind.POSSIBLE_DUPLICATE : Kind.ONE_PROCESSED, candidate));
        }
        if (!firstByPartition.isEmpty()) {
            outcomes.add(new DedupeOutcome(Kind.ONE_PROCESSED, List.copyOf(firstByPartition.values())));
        }
        return outcomes;
    }

    private static int getPartitionIndex(ClassifiedEvent candidate) {
        return candidate.position().partitionIndex();
    }
}
