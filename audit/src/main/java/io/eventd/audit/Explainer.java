package io.eventd.audit;

import io.eventd.audit.aggregate.JsonPayloads;
import io.eventd.audit.check.PublishedResults;
import io.eventd.audit.check.PublishedResults.ResultSummary;
import io.eventd.audit.check.ResultCheck;
import io.eventd.audit.explain.ExplainQuery;
import io.eventd.audit.explain.ExplainedEvent;
import io.eventd.audit.explain.Explanation;
import io.eventd.audit.explain.Explanation.TimeRange;
import io.eventd.audit.explain.ResultSelector;
import io.eventd.audit.explain.ResultSelector.Selection;
import io.eventd.audit.model.ExpectedResult;
import io.eventd.audit.model.ReferenceModel;
import io.eventd.audit.report.AuditReportBuilder;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.scope.AuditedInput;
import io.eventd.audit.scope.InputRetention;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.ReferenceWindowAssigner;
import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.audit.trace.ResultTrace;
import io.eventd.audit.trace.RowOutcome;
import io.eventd.audit.trace.TracedRow;
import io.eventd.core.result.MetricRecord;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Runs the reference model for one result, and lists the rows that it classified. It needs no server. */
final class Explainer {
    private final AuditCheckpoint auditCheckpoint;
    private final SpillDirectory spillDirectory;
    private final PublishedResults published;
    private final ResultSelector selector;
    private final Recomputation recomputation;

    Explainer(
            ExplainQuery query,
            String totalsTopic,
            AuditCheckpoint auditCheckpoint,
            AuditOptions options,
            SpillDirectory spillDirectory) {
        this.auditCheckpoint = auditCheckpoint;
        this.spillDirectory = spillDirectory;
        AuditReportBuilder unusedReport = new AuditReportBuilder();
        published = new PublishedResults(totalsTopic, auditCheckpoint, options, spillDirectory, unusedReport);
        selector = new ResultSelector(query, auditCheckpoint, published);
        recomputation = new Recomputation(auditCheckpoint, options, spillDirectory, unusedReport);
    }

    void addResult(ConsumerRecord<byte[], byte[]> record) {
        selector.addResult(record);
    }

    void addDeadLetter(ConsumerRecord<byte[], byte[]> record) {
        recomputation.addDeadLetter(record);
    }

    /**
     * Call it once, after all results and dead letters have been added.
     *
     * @param resultRetentionBound the greatest window start whose records retention may have deleted
     * @param out receives the events in order of their time and position
     */
    Explanation run(AuditedInput input, long resultRetentionBound, Consumer<ExplainedEvent> out) {
        Selection selection = selector.selectResult();
        MetricVersionHistory history = selection.target().history();
        ResultTrace trace = new ResultTrace(selection.target(), spillDirectory);
        ReferenceModel model = recomputation.replayInput(input, trace);
        model.finishInput(auditCheckpoint.progress().inputs());
        ResultCheck resultCheck = recomputation.createResultCheck(input, published, resultRetentionBound, model);

        ExpectedResult expected = findExpected(model, selection.key(), history);
        ResultKey key = expected == null ? selection.key() : expected.key();
        ResultSummary summary = Optional.ofNullable(selection.summary())
                .filter(found -> found.key().windowStart() == key.windowStart())
                .orElseGet(() -> ResultSummary.ofUnpublished(key));
        TimeRange range = history.isTrailing()
                ? new TimeRange(resultCheck.computeTrailingStartTime(history), Long.MAX_VALUE)
                : findRange(history, key.windowStart(), expected, summary);

        Map<RowOutcome, Long> eventCounts = new EnumMap<>(RowOutcome.class);
        long unassignedCount = trace.getUnreadableCount()
                + emitEvents(trace, range, event -> {
                    eventCounts.merge(event.outcome(), 1L, Long::sum);
                    out.accept(event);
                });
        return new Explanation(
                selection.tracedGroup(),
                range,
                auditCheckpoint.checkpointId(),
                summary.findRecord().orElse(null),
                expected == null ? null : expected.payload().toString(),
                resultCheck.compareSingleResult(history, summary, expected),
                eventCounts,
                unassignedCount,
                mayLackInput(history, range, input.getRetention(), model));
    }

    private static @Nullable ExpectedResult findExpected(
            ReferenceModel model, ResultKey key, MetricVersionHistory history) {
        List<ExpectedResult> found = new ArrayList<>();
        model.emitResults(result -> {
            long start = result.key().windowStart();
            if (start == key.windowStart()
                    || (history.hasSessions() && start < key.windowStart() && key.windowStart() < result.windowEnd())) {
                found.add(result);
            }
        });
        return found.isEmpty() ? null : found.getFirst();
    }

    private static TimeRange findRange(
            MetricVersionHistory history, long start, @Nullable ExpectedResult expected, ResultSummary summary) {
        ReferenceWindowAssigner assigner = history.assigner();
        if (assigner != null) {
            return new TimeRange(start, assigner.getWindowEnd(assigner.findLastWindowIndex(start)));
        }
        if (!history.hasSessions()) {
            return TimeRange.UNBOUNDED;
        }
        return new TimeRange(
                start,
                expected != null
                        ? expected.windowEnd()
                        : summary.findRecord().map(MetricRecord::windowEnd).orElse(start + history.gapMillis()));
    }

    /** Returns the number of rows in {@code range} whose group is unknown. */
    private long emitEvents(ResultTrace trace, TimeRange range, Consumer<ExplainedEvent> out) {
        long unassignedCount = 0;
        PeekingIterator<TracedRow> rows = trace.sortRows();
        while (rows.hasNext()) {
            TracedRow row = rows.next();
            if (!range.containsTime(row.time())) {
                continue;
            }
            if (row.fields() == null) {
                unassignedCount++;
                continue;
            }
            out.accept(new ExplainedEvent(
                    auditCheckpoint
                            .partitions()
                            .get(row.position().partitionIndex())
                            .topicPartition(),
                    row.position().offset(),
                    row.position().eventIndex(),
                    row.time(),
                    Objects.requireNonNull(row.outcome()),
                    row.reason(),
                    JsonPayloads.parse(row.fields())));
        }
        return unassignedCount;
    }

    private static boolean mayLackInput(
            MetricVersionHistory history, TimeRange range, InputRetention retention, ReferenceModel model) {
        return history.mayDependOnDeletedInput(range.start(), retention.getBound(history.listDirectTopics()))
                || model.findUncertainty(history.index(), range.start(), range.end() - 1)
                        .equals(Optional.of(UnverifiableReason.INPUT_DELETED));
    }
}
