package io.eventd.audit.check;

import io.eventd.audit.model.Expectation;
import io.eventd.audit.model.OutcomeCollector;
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
import io.eventd.audit.scope.AuditedInput;
import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.sort.ExternalSorter;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.journal.Backfill;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Verifies the dead letters of the events that backfills read. A backfill writes one only for an event that it rejects, and
 * each such event has a dead letter from the backfill or from an earlier read.
 */
public final class BackfillDeadLetterCheck {
    private static final long LIVE_SPLITS = 0;

    private final AuditCheckpoint auditCheckpoint;
    private final AuditOptions options;
    private final AuditReportBuilder reportBuilder;
    private final ExternalSorter sorter;
    private final ByteWriter row = new ByteWriter();

    private enum EntryKind {
        PUBLISHED,
        REQUIRED,
        ALLOWED,
        /** The live splits may have dropped the event as a duplicate, so that no metric evaluated it. */
        NOT_EVALUATED
    }

    private record Entry(EventPosition position, EntryKind kind, long backfillId, String deadLetter) {
        static Entry read(ByteReader in) {
            return new Entry(
                    EventPosition.read(in), EntryKind.valueOf(in.readString()), in.readSigned(), in.readString());
        }

        ByteWriter write(ByteWriter out) {
            position.write(out).writeString(kind.name());
            out.writeSigned(backfillId);
            out.writeString(deadLetter);
            return out;
        }
    }

    public BackfillDeadLetterCheck(
            AuditCheckpoint auditCheckpoint,
            AuditOptions options,
            SpillDirectory spillDirectory,
            AuditReportBuilder reportBuilder) {
        this.auditCheckpoint = auditCheckpoint;
        this.options = options;
        this.reportBuilder = reportBuilder;
        this.sorter = spillDirectory.createSorter();
    }

    /** Only a backfill that is known to be complete must have written its dead letters. */
    public OutcomeCollector.DeadLetterExpectations createExpectations(Backfill backfill) {
        boolean complete = auditCheckpoint.histories().all().stream()
                .anyMatch(history -> history.state() == MetricVersionHistory.State.RUNNING
                        && backfill.equals(history.latestVersion().backfill()));
        return (position, time, expectation, deadLetter) -> {
            if (deadLetter != null) {
                boolean required = complete && expectation == Expectation.REQUIRED && options.containsTime(time);
                addEntry(position, required ? EntryKind.REQUIRED : EntryKind.ALLOWED, backfill.id(), deadLetter);
            }
        };
    }

    void addPossibleDuplicate(EventPosition position) {
        addEntry(position, EntryKind.NOT_EVALUATED, LIVE_SPLITS, "");
    }

    /** @param backfillId null if a live split wrote the dead letter */
    void addPublished(EventPosition position, @Nullable Long backfillId, String deadLetter) {
        addEntry(position, EntryKind.PUBLISHED, Objects.requireNonNullElse(backfillId, LIVE_SPLITS), deadLetter);
    }

    private void addEntry(EventPosition position, EntryKind kind, long backfillId, String deadLetter) {
        sorter.add(new Entry(position, kind, backfillId, deadLetter).write(row.clear()));
    }

    /** Call it after every backfill has been replayed. */
    public void run(AuditedInput input, boolean allRetained) {
        PeekingIterator<Entry> sorted = new PeekingIterator<>(sorter, Entry::read);
        while (sorted.hasNext()) {
            EventPosition position = sorted.peek().position();
            List<Entry> entries = new ArrayList<>();
            while (sorted.hasNext(next -> next.position().equals(position))) {
                entries.add(sorted.next());
            }
            CheckResult checkResult = verifyEvent(entries, allRetained);
            String topic = auditCheckpoint
                    .partitions()
                    .get(position.partitionIndex())
                    .position()
                    .topic();
            if (checkResult instanceof Mismatch
                    && input.getRetention().boundsByTopic().containsKey(topic)) {
                checkResult = new Unverifiable(UnverifiableReason.INPUT_DELETED);
            }
            reportBuilder.recordResult(
                    CheckedOutput.DEAD_LETTERS, () -> auditCheckpoint.describePosition(position), checkResult);
        }
    }

    private CheckResult verifyEvent(List<Entry> entries, boolean allRetained) {
        if (entries.stream()
                .allMatch(entry -> entry.kind() == EntryKind.REQUIRED || entry.kind() == EntryKind.ALLOWED)) {
            return entries.stream()
                    .filter(entry -> entry.kind() == EntryKind.REQUIRED)
                    .<CheckResult>map(
                            entry -> allRetained && !auditCheckpoint.histories().isPruned()
                                    ? new Mismatch(Kind.MISSING, "expected " + entry.deadLetter() + " from a backfill")
                                    : new Unverifiable(UnverifiableReason.OUTPUT_DELETED))
                    .findFirst()
                    .orElse(Match.ABSENT);
        }
        return entries.stream()
                .filter(entry -> entry.kind() == EntryKind.PUBLISHED && entry.backfillId() != LIVE_SPLITS)
                .map(published -> verifyPublished(published, entries))
                .reduce(CheckResult::combine)
                .orElse(Match.ABSENT);
    }

    private CheckResult verifyPublished(Entry published, List<Entry> entries) {
        if (Collections.frequency(entries, published) > 1) {
            return new Mismatch(Kind.DUPLICATED, "one backfill wrote " + published.deadLetter() + " more than once");
        }
        if (auditCheckpoint.histories().precedesHistory(published.backfillId())) {
            return new Unverifiable(UnverifiableReason.BEFORE_REPROCESSING);
        }
        return entries.stream()
                .filter(entry -> entry.kind() != EntryKind.PUBLISHED && entry.backfillId() == published.backfillId())
                .map(expected -> expected.deadLetter().equals(published.deadLetter())
                        ? Match.VERIFIED
                        : CheckResult.ofWrongValue(expected.deadLetter(), published.deadLetter()))
                .findFirst()
                .orElse(new Mismatch(
                        Kind.EXTRA, "its backfill did not reject the event, but found " + published.deadLetter()));
    }
}
