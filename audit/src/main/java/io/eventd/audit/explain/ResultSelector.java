package io.eventd.audit.explain;

import io.eventd.audit.check.PublishedResults;
import io.eventd.audit.check.PublishedResults.ResultSummary;
import io.eventd.audit.explain.ExplainQuery.WindowChoice;
import io.eventd.audit.model.TopNGrouper;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.ReferenceWindowAssigner;
import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.trace.TraceTarget;
import io.eventd.core.FatalException;
import io.eventd.core.config.Metric;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.result.MetricRecord;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Resolves a query to a group, a window and the metric version that computed it, given the published results. */
public final class ResultSelector {
    private final ExplainQuery query;
    private final AuditCheckpoint auditCheckpoint;
    private final PublishedResults published;
    private final GroupText groupText;
    private final MetricVersionHistory newestHistory;

    /** Set if the query names one of the groups in a ranking. */
    private final @Nullable String rankedGroup;

    private final NavigableSet<String> matchingGroups = new TreeSet<>();

    /**
     * The result to explain.
     *
     * @param key has the start of the window, or a time within the session
     * @param summary of the published result with the greatest start up to that of {@code key}
     */
    public record Selection(
            TraceTarget target,
            ResultKey key,
            String tracedGroup,
            @Nullable ResultSummary summary) {}

    /** @param published receives the records of the groups that the query may name */
    public ResultSelector(ExplainQuery query, AuditCheckpoint auditCheckpoint, PublishedResults published) {
        this.query = query;
        this.auditCheckpoint = auditCheckpoint;
        this.published = published;
        List<MetricVersionHistory> histories = auditCheckpoint.histories().findByName(query.metric());
        if (histories.isEmpty()) {
            throw new FatalException("The pipeline has never run the metric " + query.metric()
                    + ". Apply the file with `eventd upgrade` first.");
        }
        newestHistory = histories.getFirst();
        Metric metric = newestHistory.metric();
        GroupText typed = new GroupText(query.group());
        rankedGroup =
                metric.top() == null || typed.toStoredGroup(countResultParts()).isPresent()
                        ? null
                        : typed.toStoredGroup(metric.by().size()).orElse(null);
        groupText = rankedGroup == null ? typed : new GroupText(TopNGrouper.formatResultGroup(metric, rankedGroup));
    }

    /** Accepts any record of the result topics. */
    public void addResult(ConsumerRecord<byte[], byte[]> record) {
        MetricRecord result;
        try {
            result = record.value() == null ? null : MetricRecord.parse(record.value());
        } catch (JacksonException notAResult) {
            return;
        }
        if (result != null
                && result.metric().equals(query.metric())
                && groupText.matchesGroup(result.dimensionValue())) {
            matchingGroups.add(result.dimensionValue());
            published.add(record);
        }
    }

    /** Call it once, after the last record was added. */
    public Selection selectResult() {
        String group = resolveGroup();
        Long requestedStart = findRequestedStart();
        ResultSummary summary = findPublished(group, requestedStart == null ? Long.MAX_VALUE : requestedStart);
        long start = requestedStart != null
                ? requestedStart
                : summary != null ? summary.key().windowStart() : findWindowStart(getMaxStreamTime());
        MetricVersionHistory history = findHistory(start, summary);
        Predicate<String> resultGroups = candidate ->
                TopNGrouper.formatResultGroup(history.metric(), candidate).equals(group);
        return new Selection(
                new TraceTarget(
                        history,
                        resultGroups,
                        rankedGroup == null ? resultGroups : rankedGroup::equals,
                        history.assigner() == null ? null : start),
                new ResultKey(history.index(), group, start),
                Objects.requireNonNullElse(rankedGroup, group),
                summary);
    }

    private int countResultParts() {
        Metric metric = newestHistory.metric();
        return (metric.top() == null ? metric.by() : metric.top().per()).size();
    }

    private String resolveGroup() {
        if (matchingGroups.contains(groupText.text())) {
            return groupText.text();
        }
        if (matchingGroups.size() > 1) {
            throw new FatalException("The group " + query.group() + " is ambiguous. Specify one of "
                    + String.join(", ", matchingGroups) + ".");
        }
        return matchingGroups.stream()
                .findFirst()
                .or(() -> groupText.toStoredGroup(countResultParts()))
                .orElseThrow(() -> new FatalException(
                        query.group() + " is not a group of " + query.metric() + ", whose groups have the form "
                                + newestHistory.metric().dimension() + "."));
    }

    /** Returns null if the query asks for the latest published window. */
    private @Nullable Long findRequestedStart() {
        if (!newestHistory.metric().window().hasBounds()) {
            return newestHistory.isTrailing() ? ResultKey.CURRENT : ResultKey.TOTAL;
        }
        return switch (query.window()) {
            case WindowChoice.Latest() -> null;
            case WindowChoice.At(long time) -> findWindowStart(time);
            case WindowChoice.Current(long nowMillis) -> findCurrentStart(nowMillis);
        };
    }

    /** A sliding metric publishes only the oldest of its open windows, which its watermark selects. */
    private long findCurrentStart(long nowMillis) {
        ReferenceWindowAssigner assigner = newestHistory.assigner();
        if (assigner == null || !newestHistory.metric().window().overlaps()) {
            return findWindowStart(nowMillis);
        }
        long watermark = auditCheckpoint.progress().metricWatermarks().getOrDefault(query.metric(), nowMillis);
        return assigner.getWindowStart(assigner.findFirstWindowIndex(Math.min(nowMillis, watermark)));
    }

    /** Uses the newest definition that covers {@code time}. A session's start is known only after the model has run. */
    private long findWindowStart(long time) {
        return auditCheckpoint.histories().findByName(query.metric()).stream()
                .filter(history -> history.mayPublish(alignTime(history, time)))
                .map(history -> alignTime(history, time))
                .findFirst()
                .orElseGet(() -> alignTime(newestHistory, time));
    }

    private static long alignTime(MetricVersionHistory history, long time) {
        ReferenceWindowAssigner assigner = history.assigner();
        return assigner == null ? time : assigner.getWindowStart(assigner.findLastWindowIndex(time));
    }

    private long getMaxStreamTime() {
        return auditCheckpoint.progress().partitions().stream()
                .filter(position -> newestHistory.listTopics().contains(position.topic()))
                .mapToLong(CheckpointProgress.PartitionPosition::streamTime)
                .reduce(0, Math::max);
    }

    /** Ignores retracted results. */
    private @Nullable ResultSummary findPublished(String group, long maxStart) {
        ResultSummary latest = null;
        for (ResultSummary next = published.readNextIf(_ -> true);
                next != null;
                next = published.readNextIf(_ -> true)) {
            long start = next.key().windowStart();
            if (next.key().group().equals(group)
                    && next.findRecord().isPresent()
                    && start <= maxStart
                    && (latest == null || start > latest.key().windowStart())) {
                latest = next;
            }
        }
        return latest;
    }

    /** A backfill may keep a result of an earlier generation, which only that generation's definition explains. */
    private MetricVersionHistory findHistory(long start, @Nullable ResultSummary summary) {
        List<MetricVersionHistory> histories = auditCheckpoint.histories().findByName(query.metric());
        MetricVersionHistory owner = histories.stream()
                .filter(history -> history.mayPublish(start))
                .findFirst()
                .orElse(newestHistory);
        return Optional.ofNullable(summary)
                .filter(found -> found.key().windowStart() == start || owner.hasSessions())
                .flatMap(ResultSummary::findRecord)
                .filter(record -> record.windowStart() == null || start < Objects.requireNonNull(record.windowEnd()))
                .flatMap(record -> Stream.concat(Stream.of(owner), histories.stream())
                        .filter(history -> history.containsGeneration(record.generation()))
                        .findFirst())
                .orElse(owner);
    }
}
