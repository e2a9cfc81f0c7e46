package io.eventd.audit.check;

import io.eventd.audit.model.ClassifiedEvent;
import io.eventd.audit.model.Expectation;
import io.eventd.audit.model.OutcomeCollector;
import io.eventd.audit.model.UnknownSchemaRecords;
import io.eventd.audit.model.ValueRuleChanges;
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
import io.eventd.audit.scope.RetainedOffsetRanges;
import io.eventd.audit.sort.ExternalSorter;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.RejectionReason;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Joins expected and published dead letters by the input position of their events. */
public final class DeadLetterCheck implements OutcomeCollector.DeadLetterExpectations {
    private final AuditCheckpoint auditCheckpoint;
    private final AuditOptions options;
    private final ValueRuleChanges ruleChanges;
    private final RowDeadLetterCheck rowCheck;
    private final BackfillDeadLetterCheck backfillCheck;
    private final AuditReportBuilder reportBuilder;
    private final ExternalSorter sorter;
    private final ByteWriter row = new ByteWriter();
    private final UnknownSchemaRecords unknownSchemaRecords = new UnknownSchemaRecords();
    private long publishedCount;

    /** An expected dead letter or, if {@code expectation} is null, a published one. Expected entries sort first. */
    private record Entry(
            EventPosition position, @Nullable Expectation expectation, long checkpoint, String deadLetter) {
        private static final int ACTUAL_TAG = 100;
        private static final Expectation[] EXPECTATIONS = Expectation.values();

        static Entry read(ByteReader row) {
            EventPosition position = EventPosition.read(row);
            int tag = row.readByte();
            return new Entry(
                    position, tag == ACTUAL_TAG ? null : EXPECTATIONS[tag], row.readSigned(), row.readString());
        }

        @SuppressWarnings("EnumOrdinal") // The rows do not outlive the process.
        ByteWriter write(ByteWriter row) {
            position.write(row).write(expectation == null ? ACTUAL_TAG : expectation.ordinal());
            row.writeSigned(checkpoint);
            row.writeString(deadLetter);
            return row;
        }
    }

    public DeadLetterCheck(
            AuditCheckpoint auditCheckpoint,
            AuditOptions options,
            SpillDirectory spillDirectory,
            ValueRuleChanges ruleChanges,
            RowDeadLetterCheck rowCheck,
            BackfillDeadLetterCheck backfillCheck,
            AuditReportBuilder reportBuilder) {
        this.auditCheckpoint = auditCheckpoint;
        this.options = options;
        this.ruleChanges = ruleChanges;
        this.rowCheck = rowCheck;
        this.backfillCheck = backfillCheck;
        this.reportBuilder = reportBuilder;
        this.sorter = spillDirectory.createSorter();
    }

    @Override
    public void addExpectation(
            EventPosition position, long time, Expectation expectation, @Nullable String deadLetter) {
        if (expectation != Expectation.REQUIRED) {
            backfillCheck.addPossibleDuplicate(position);
        }
        // In a full audit, an event without an entry expects no dead letter. In a range audit, it is out of range.
        boolean implied = deadLetter == null && expectation != Expectation.UNKNOWN && options.isFullRange();
        if (options.containsTime(time) && !implied) {
            sorter.add(new Entry(position, expectation, 0, deadLetter == null ? "" : deadLetter).write(row.clear()));
        }
    }

    /** Is complete once every published record has been added. */
    public UnknownSchemaRecords getUnknownSchemaRecords() {
        return unknownSchemaRecords;
    }

    /** Call it after every record in {@code retained} has been added, and every event has been classified. */
    public void run(RetainedOffsetRanges retained, AuditedInput input) {
        PeekingIterator<Entry> entries = new PeekingIterator<>(sorter, Entry::read);
        int completePartitionIndex = -1;
        while (entries.hasNext()) {
            EventPosition position = entries.peek().position();
            Entry expected = entries.peek().expectation() == null ? null : entries.next();
            Entry actual = null;
            int actualCount = 0;
            for (; entries.hasNext(next -> next.position().equals(position)); actualCount++) {
                actual = entries.next();
            }
            if (expected == null && !options.isFullRange()) {
                continue;
            }
            // A partition's dead letters are written in checkpoint order, so all that follow one past the retention
            // bound are retained.
            completePartitionIndex = actual != null && actual.checkpoint() > retained.retentionBound()
                    ? position.partitionIndex()
                    : completePartitionIndex;
            AuditCheckpoint.AuditedPartition audited =
                    auditCheckpoint.partitions().get(position.partitionIndex());
            boolean eventDeleted = input.mayLackRecord(audited, position.offset());
            CheckResult checkResult = actualCount > 1
                    ? new Mismatch(Kind.DUPLICATED, "it has " + actualCount + " dead letters")
                    : ruleChanges.adjustDeadLetterCheck(
                            position,
                            verifyEntry(
                                    expected,
                                    actual,
                                    eventDeleted,
                                    retained.isComplete() || completePartitionIndex == position.partitionIndex()));
            reportBuilder.recordResult(
                    CheckedOutput.DEAD_LETTERS,
                    () -> auditCheckpoint.describePosition(position),
                    checkResult == Match.VERIFIED && unknownSchemaRecords.contains(position)
                            ? new Unverifiable(UnverifiableReason.SCHEMA_UNKNOWN)
                            : checkResult);
        }
        EventCounters counters = auditCheckpoint.progress().counters();
        long reportedCount = counters.deadLetters() + counters.rejectedRows();
        boolean allCounted =
                retained.isComplete() && !auditCheckpoint.histories().isPruned();
        if (options.isFullRange()
                && (publishedCount > reportedCount || (publishedCount < reportedCount && allCounted))) {
            reportBuilder.recordDiscrepancy(
                    CheckedOutput.JOURNAL,
                    Kind.WRONG,
                    "dead letters",
                    "the journal reports " + reportedCount + ", but the topic contains " + publishedCount);
        }
    }

    private static CheckResult verifyEntry(
            @Nullable Entry expected, @Nullable Entry actual, boolean eventDeleted, boolean complete) {
        if (eventDeleted || (expected != null && expected.expectation() == Expectation.UNKNOWN)) {
            return actual == null ? Match.ABSENT : new Unverifiable(UnverifiableReason.INPUT_DELETED);
        }
        if (expected == null || expected.deadLetter().isEmpty()) {
            return actual == null
                    ? Match.ABSENT
                    : new Mismatch(Kind.EXTRA, "the event was not rejected, but found " + actual.deadLetter());
        }
        if (actual != null) {
            return actual.deadLetter().equals(expected.deadLetter())
                    ? Match.VERIFIED
                    : CheckResult.ofWrongValue(expected.deadLetter(), actual.deadLetter());
        }
        if (expected.expectation() == Expectation.OPTIONAL) {
            return new Unverifiable(UnverifiableReason.DEDUPE_RACE);
        }
        return complete
                ? new Mismatch(Kind.MISSING, "expected " + expected.deadLetter())
                : new Unverifiable(UnverifiableReason.OUTPUT_DELETED);
    }

    public void addPublishedRecord(ConsumerRecord<byte[], byte[]> record) {
        long checkpoint = auditCheckpoint.getCheckpointId(record);
        if (checkpoint > auditCheckpoint.checkpointId()
                || auditCheckpoint.histories().isSuperseded(checkpoint)) {
            return;
        }
        DeadLetter deadLetter = parseOrNull(record.value());
        if (deadLetter == null || deadLetter.backfillId() == null) {
            publishedCount++;
        }
        Optional<AuditCheckpoint.AuditedPartition> audited = deadLetter == null
                ? Optional.empty()
                : auditCheckpoint.findPartition(deadLetter.topic(), deadLetter.partition());
        if (deadLetter != null && auditCheckpoint.histories().wasReadByRemovedSource(deadLetter.topic(), checkpoint)) {
            reportBuilder.recordUnverifiable(UnverifiableReason.SOURCE_REMOVED);
        } else if (deadLetter != null && audited.isPresent()) {
            EventPosition position =
                    new EventPosition(audited.get().index(), deadLetter.offset(), deadLetter.eventIndex());
            if (deadLetter.stream() != null) {
                rowCheck.addPublished(position, deadLetter.metrics());
                return;
            }
            String summary = ClassifiedEvent.formatDeadLetter(deadLetter.reason(), deadLetter.metrics());
            backfillCheck.addPublished(position, deadLetter.backfillId(), summary);
            if (deadLetter.backfillId() != null) {
                return;
            }
            if (deadLetter.reason() == RejectionReason.UNKNOWN_SCHEMA && usesRegistry(deadLetter.topic())) {
                unknownSchemaRecords.add(position);
            }
            sorter.add(new Entry(position, null, checkpoint, summary).write(row.clear()));
        } else if (options.isFullRange()) {
            reportBuilder.recordDiscrepancy(
                    CheckedOutput.DEAD_LETTERS,
                    Kind.EXTRA,
                    record.topic() + ":" + record.partition() + ":" + record.offset(),
                    "it is not the dead letter of an event in the input");
        }
    }

    private boolean usesRegistry(String topic) {
        return auditCheckpoint
                .histories()
                .findSource(topic)
                .flatMap(source -> source.currentConfig().findRegistry())
                .isPresent();
    }

    private static @Nullable DeadLetter parseOrNull(byte @Nullable [] json) {
        try {
            DeadLetter deadLetter = json == null ? null : DeadLetter.parse(json);
            return deadLetter == null
                            || deadLetter.topic() == null
                            || deadLetter.reason() == null
                            || deadLetter.metrics() == null
                    ? null
                    : deadLetter;
        } catch (JacksonException e) {
            return null;
        }
    }
}
