package io.eventd.audit.check;

import io.eventd.audit.model.ReferenceModel;
import io.eventd.audit.model.RowDeadLetterExpectations;
import io.eventd.audit.operator.RowHeader;
import io.eventd.audit.report.AuditReportBuilder;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.CheckResult.Match;
import io.eventd.audit.report.CheckResult.Mismatch;
import io.eventd.audit.report.CheckResult.Unverifiable;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.sort.ExternalSorter;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.journal.Backfill;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Verifies the dead letters of rows that were rejected after a keyed operator. Each surviving rejected row needs one
 * that names its metric. A dead letter is never withdrawn, so a table, or a metric whose input retracts, may have others.
 */
public final class RowDeadLetterCheck implements RowDeadLetterExpectations {
    private final AuditCheckpoint auditCheckpoint;
    private final AuditOptions options;
    private final AuditReportBuilder reportBuilder;
    private final ExternalSorter sorter;
    private final ByteWriter row = new ByteWriter();

    /** The metrics with a rejected row whose dead letter may have the position of a duplicate. */
    private final Set<String> metricsWithUnknownPositions = new HashSet<>();

    /** @param historyIndex negative for a published dead letter, whose {@code time} is unknown */
    private record Entry(EventPosition position, String metric, long historyIndex, long time, boolean required) {
        static Entry read(ByteReader in) {
            return new Entry(
                    EventPosition.read(in), in.readString(), in.readSigned(), in.readSigned(), in.readBoolean());
        }

        ByteWriter write(ByteWriter out) {
            position.write(out).writeString(metric);
            out.writeSigned(historyIndex);
            out.writeSigned(time);
            out.writeBoolean(required);
            return out;
        }
    }

    public RowDeadLetterCheck(
            AuditCheckpoint auditCheckpoint,
            AuditOptions options,
            SpillDirectory spillDirectory,
            AuditReportBuilder reportBuilder) {
        this.auditCheckpoint = auditCheckpoint;
        this.options = options;
        this.reportBuilder = reportBuilder;
        this.sorter = spillDirectory.createSorter();
    }

    /** Whether a row reached a metric that was added or replaced depends on when the row was emitted. */
    @Override
    public void addExpectation(RowHeader header, MetricVersionHistory history) {
        if (!header.orderKnown()) {
            metricsWithUnknownPositions.add(history.metric().name());
        }
        boolean required = history.isCurrent()
                && !history.isBackfilling()
                && !isReadAgain(header.position(), history)
                && history.versions().firstKey() <= header.epochIndex()
                && header.time() > history.latestVersion().cutoverTime()
                && header.orderKnown()
                && options.containsTime(header.time());
        sorter.add(new Entry(header.position(), history.metric().name(), history.index(), header.time(), required)
                .write(row.clear()));
    }

    /** A backfill need not report the rows of an event that an earlier version of its metric has read. */
    private boolean isReadAgain(EventPosition position, MetricVersionHistory history) {
        Backfill backfill = history.latestVersion().backfill();
        TopicPartition partition =
                auditCheckpoint.partitions().get(position.partitionIndex()).topicPartition();
        return backfill != null
                && auditCheckpoint
                                .histories()
                                .findByName(history.metric().name())
                                .size()
                        > 1
                && backfill.ranges().stream()
                        .anyMatch(range -> partition.equals(new TopicPartition(range.topic(), range.partition()))
                                && position.offset() < range.endOffset());
    }

    void addPublished(EventPosition position, List<String> metrics) {
        metrics.forEach(metric -> sorter.add(new Entry(position, metric, -1, 0, false).write(row.clear())));
    }

    /** Call it after the model has run its operators. */
    public void run(ReferenceModel model, boolean allRetained) {
        PeekingIterator<Entry> entries = new PeekingIterator<>(sorter, Entry::read);
        while (entries.hasNext()) {
            Entry first = entries.peek();
            Entry expected = null;
            boolean published = false;
            while (entries.hasNext(next ->
                    next.position().equals(first.position()) && next.metric().equals(first.metric()))) {
                Entry entry = entries.next();
                published |= entry.historyIndex() < 0;
                expected = entry.historyIndex() >= 0 && (expected == null || entry.required()) ? entry : expected;
            }
            CheckResult checkResult = expected == null
                    ? verifyUnexpected(first.position(), first.metric(), model)
                    : published ? Match.VERIFIED : verifyAbsent(expected, model, allRetained);
            reportBuilder.recordResult(
                    CheckedOutput.DEAD_LETTERS,
                    () -> "a row of " + auditCheckpoint.describePosition(first.position()),
                    checkResult);
        }
    }

    private CheckResult verifyUnexpected(EventPosition position, String metric, ReferenceModel model) {
        List<MetricVersionHistory> histories = auditCheckpoint.histories().findByName(metric);
        String topic = auditCheckpoint
                .partitions()
                .get(position.partitionIndex())
                .position()
                .topic();
        boolean isTableRow = auditCheckpoint
                        .histories()
                        .findSource(topic)
                        .orElseThrow()
                        .currentConfig()
                        .table()
                != null;
        if (!options.isFullRange()
                || isTableRow
                || histories.stream().anyMatch(history -> history.input().retracts())) {
            return Match.ABSENT;
        }
        if (metricsWithUnknownPositions.contains(metric)) {
            return new Unverifiable(UnverifiableReason.DEDUPE_RACE);
        }
        return histories.stream()
                .flatMap(history -> model.findUncertainty(history.index(), Long.MIN_VALUE, Long.MAX_VALUE).stream())
                .<CheckResult>map(Unverifiable::new)
                .findFirst()
                .orElse(new Mismatch(Kind.EXTRA, "no row was rejected for " + metric));
    }

    private static CheckResult verifyAbsent(Entry expected, ReferenceModel model, boolean allRetained) {
        if (!expected.required()) {
            return Match.ABSENT;
        }
        return model.findUncertainty((int) expected.historyIndex(), expected.time(), expected.time())
                .or(() -> allRetained ? Optional.empty() : Optional.of(UnverifiableReason.OUTPUT_DELETED))
                .<CheckResult>map(Unverifiable::new)
                .orElse(new Mismatch(Kind.MISSING, "expected a dead letter for " + expected.metric()));
    }
}
