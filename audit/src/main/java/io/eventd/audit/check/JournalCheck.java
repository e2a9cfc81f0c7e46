package io.eventd.audit.check;

import io.eventd.audit.model.ClassifiedEvent.EventOutcome;
import io.eventd.audit.model.OutcomeCollector;
import io.eventd.audit.model.ValueRuleChanges;
import io.eventd.audit.report.AuditReportBuilder;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.CheckResult.Match;
import io.eventd.audit.report.Discrepancy;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.InputRetention;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.MetricVersionIndex;
import io.eventd.audit.scope.RetainedOffsetRanges;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.InputProgress;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Verifies the event counters and stream times that the aggregator reported at the audited checkpoint. */
public final class JournalCheck {
    private JournalCheck() {}

    public static void verifyCounters(
            EventCounters reported,
            OutcomeCollector outcomes,
            ValueRuleChanges ruleChanges,
            AuditReportBuilder reportBuilder) {
        reportBuilder.recordResult(
                CheckedOutput.JOURNAL,
                () -> "events read",
                reported.recordsRead() == outcomes.getEventCount()
                        ? Match.VERIFIED
                        : CheckResult.ofWrongValue(outcomes.getEventCount(), reported.recordsRead()));
        new TreeMap<>(Map.of(
                        EventOutcome.COUNTED, reported.counted(),
                        EventOutcome.FILTERED, reported.filtered(),
                        EventOutcome.DUPLICATE, reported.duplicates(),
                        EventOutcome.DEAD_LETTER, reported.deadLetters(),
                        EventOutcome.SKIPPED, reported.skipped(),
                        EventOutcome.PARTLY_COUNTED, reported.partlyCounted()))
                .forEach((outcome, count) -> {
                    OutcomeCollector.CountRange bounds = outcomes.getCount(outcome);
                    reportBuilder.recordResult(
                            CheckedOutput.JOURNAL,
                            () -> "count of " + Discrepancy.formatLabel(outcome),
                            ruleChanges.adjustCounterCheck(verifyInRange(bounds.min, bounds.max, count)));
                });
    }

    /**
     * The stream time of a new or idle partition may exceed its own event times, but not the greatest stream time
     * that it can follow.
     */
    public static void verifyStreamTimes(
            AuditCheckpoint auditCheckpoint,
            InputRetention retention,
            ValueRuleChanges ruleChanges,
            AuditReportBuilder reportBuilder) {
        for (AuditCheckpoint.AuditedPartition audited : auditCheckpoint.partitions()) {
            reportBuilder.recordResult(
                    CheckedOutput.JOURNAL,
                    () -> "stream time of " + audited.topicPartition(),
                    ruleChanges.adjustStreamTimeCheck(verifyInRange(
                            audited.streamTime().confirmedTime(),
                            computeMaxStreamTime(
                                    auditCheckpoint, audited.topicPartition().topic(), retention),
                            audited.position().streamTime())));
        }
        for (InputProgress input : auditCheckpoint.progress().inputs()) {
            List<AuditCheckpoint.AuditedPartition> partitions = listPartitions(auditCheckpoint, input.topics());
            String topics = String.join(", ", input.topics());
            partitions.stream()
                    .mapToLong(audited -> audited.position().streamTime())
                    .min()
                    .ifPresent(minStreamTime -> reportBuilder.recordResult(
                            CheckedOutput.JOURNAL,
                            () -> "stream time of " + topics,
                            verifyInRange(minStreamTime, minStreamTime, input.streamTime())));
            CheckpointProgress.IdleAdvance idleAdvance = input.idleAdvance();
            if (idleAdvance != null) {
                reportBuilder.recordResult(
                        CheckedOutput.JOURNAL,
                        () -> "maximum event time in the idle advance of " + topics,
                        ruleChanges.adjustStreamTimeCheck(verifyInRange(
                                CheckpointProgress.MIN_TIME,
                                computeMaxEventTime(partitions, retention.getBound(input.topics())),
                                idleAdvance.maxEventTime())));
            }
        }
    }

    private static long computeMaxStreamTime(AuditCheckpoint auditCheckpoint, String topic, InputRetention retention) {
        if (auditCheckpoint.histories().hasRemovedSource()) {
            // The partition may have followed a source whose input is not replayed.
            return CheckpointProgress.MAX_TIME;
        }
        Set<String> linkedTopics = findLinkedTopics(auditCheckpoint.histories(), topic);
        List<AuditCheckpoint.AuditedPartition> followed = listPartitions(auditCheckpoint, linkedTopics);
        long retentionBound = retention.getBound(linkedTopics);
        long maxEventTime = computeMaxEventTime(followed, retentionBound);
        return retentionBound != RetainedOffsetRanges.NONE_DELETED
                ? maxEventTime
                : followed.stream()
                        .mapToLong(audited -> Math.min(audited.streamTime().time(), maxEventTime))
                        .reduce(CheckpointProgress.MIN_TIME, Math::max);
    }

    /** Returns the topics of the source of {@code topic}, and of the sources that a chain of metrics links to it. */
    private static Set<String> findLinkedTopics(MetricVersionIndex histories, String topic) {
        Set<String> linked =
                new HashSet<>(histories.findSource(topic).orElseThrow().topics());
        for (boolean changed = true; changed; ) {
            changed = false;
            for (MetricVersionHistory history : histories.all()) {
                if (!Collections.disjoint(linked, history.listTopics())) {
                    changed |= linked.addAll(history.listTopics());
                }
            }
        }
        return linked;
    }

    private static long computeMaxEventTime(List<AuditCheckpoint.AuditedPartition> partitions, long retentionBound) {
        return partitions.stream()
                .mapToLong(audited -> audited.streamTime().maxEventTime())
                .reduce(Math.max(retentionBound, CheckpointProgress.MIN_TIME), Math::max);
    }

    private static List<AuditCheckpoint.AuditedPartition> listPartitions(
            AuditCheckpoint auditCheckpoint, Collection<String> topics) {
        return auditCheckpoint.partitions().stream()
                .filter(audited -> topics.contains(audited.topicPartition().topic()))
                .toList();
    }

    private static CheckResult verifyInRange(long min, long max, long actual) {
        return min <= actual && actual <= max
                ? Match.VERIFIED
                : CheckResult.ofWrongValue(min == max ? Long.toString(min) : min + " to " + max, actual);
    }
}
