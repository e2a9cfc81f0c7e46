package io.eventd.audit;

import io.eventd.audit.check.BackfillDeadLetterCheck;
import io.eventd.audit.check.DeadLetterCheck;
import io.eventd.audit.check.JournalCheck;
import io.eventd.audit.check.PublishedResults;
import io.eventd.audit.check.ResultCheck;
import io.eventd.audit.check.ResultVerifier;
import io.eventd.audit.check.RowDeadLetterCheck;
import io.eventd.audit.model.OutcomeCollector;
import io.eventd.audit.model.ReferenceModel;
import io.eventd.audit.model.ValueRuleChanges;
import io.eventd.audit.report.AuditReportBuilder;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.scope.AuditedInput;
import io.eventd.audit.scope.InputRetention;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.RetainedOffsetRanges;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.audit.trace.ResultTrace;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.DefinitionEpoch;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Runs the reference model on the input, and compares it with the results, dead letters and journal. It needs no server. */
final class Recomputation {
    private static final int PROGRESS_INTERVAL_RECORDS = 8192;

    private final AuditCheckpoint auditCheckpoint;
    private final AuditOptions options;
    private final SpillDirectory spillDirectory;
    private final AuditReportBuilder reportBuilder;
    private final ValueRuleChanges ruleChanges;
    private final RowDeadLetterCheck rowDeadLetterCheck;
    private final BackfillDeadLetterCheck backfillDeadLetterCheck;
    private final DeadLetterCheck deadLetterCheck;

    private final boolean lacksPluginFunction;
    private long recordsRead;

    Recomputation(
            AuditCheckpoint auditCheckpoint,
            AuditOptions options,
            SpillDirectory spillDirectory,
            AuditReportBuilder reportBuilder) {
        this.auditCheckpoint = auditCheckpoint;
        this.options = options;
        this.spillDirectory = spillDirectory;
        this.reportBuilder = reportBuilder;
        lacksPluginFunction =
                auditCheckpoint.histories().all().stream().anyMatch(MetricVersionHistory::lacksPluginFunction);
        if (lacksPluginFunction) {
            reportBuilder.markUnverifiable(CheckedOutput.DEAD_LETTERS, UnverifiableReason.PLUGIN_MISSING);
        }
        ruleChanges = new ValueRuleChanges(auditCheckpoint.histories());
        rowDeadLetterCheck = new RowDeadLetterCheck(auditCheckpoint, options, spillDirectory, reportBuilder);
        backfillDeadLetterCheck = new BackfillDeadLetterCheck(auditCheckpoint, options, spillDirectory, reportBuilder);
        deadLetterCheck = new DeadLetterCheck(
                auditCheckpoint,
                options,
                spillDirectory,
                ruleChanges,
                rowDeadLetterCheck,
                backfillDeadLetterCheck,
                reportBuilder);
    }

    void addDeadLetter(ConsumerRecord<byte[], byte[]> record) {
        deadLetterCheck.addPublishedRecord(record);
    }

    /**
     * Returns the number of input records. Call it once, after all results and dead letters have been added.
     *
     * @param resultRetentionBound the greatest window start whose records retention may have deleted
     */
    long run(
            AuditedInput input,
            PublishedResults published,
            long resultRetentionBound,
            RetainedOffsetRanges deadLetters) {
        ReferenceModel model = replayInput(input, new ResultTrace(null, spillDirectory));
        OutcomeCollector outcomes = model.finishInput(auditCheckpoint.progress().inputs());

        deadLetterCheck.run(deadLetters, input);
        backfillDeadLetterCheck.run(input, deadLetters.isComplete());
        rowDeadLetterCheck.run(model, deadLetters.isComplete());
        checkJournal(input.getRetention(), outcomes);
        ResultCheck resultCheck = createResultCheck(input, published, resultRetentionBound, model);
        model.emitResults(resultCheck::accept);
        resultCheck.finish();
        return recordsRead;
    }

    /** Returns a model that has read the input of the live splits and of all backfills. */
    ReferenceModel replayInput(AuditedInput input, ResultTrace trace) {
        ReferenceModel model = new ReferenceModel(
                auditCheckpoint.histories(),
                auditCheckpoint.earlierOffsets(),
                options,
                input.getRetention(),
                input::readRepairs,
                deadLetterCheck.getUnknownSchemaRecords(),
                spillDirectory,
                deadLetterCheck,
                rowDeadLetterCheck,
                trace);
        input.readRecords(record -> replayRecord(record, model));
        replayBackfills(input, model);
        return model;
    }

    ResultCheck createResultCheck(
            AuditedInput input, PublishedResults published, long resultRetentionBound, ReferenceModel model) {
        return new ResultCheck(
                auditCheckpoint,
                new ResultVerifier.RetentionBounds(input.getRetention(), resultRetentionBound),
                published,
                model,
                options,
                ruleChanges,
                reportBuilder);
    }

    private void replayRecord(ConsumerRecord<byte[], byte[]> record, ReferenceModel model) {
        AuditCheckpoint.AuditedPartition audited = auditCheckpoint
                .findPartition(record.topic(), record.partition())
                .orElseThrow();
        model.accept(audited, record);
        ruleChanges.accept(audited, record);
        if (++recordsRead % PROGRESS_INTERVAL_RECORDS == 0) {
            options.progressListener().accept(recordsRead);
        }
    }

    /** The live splits read the backfill of a job that started without state. */
    private void replayBackfills(AuditedInput input, ReferenceModel model) {
        List<DefinitionEpoch> epochs = auditCheckpoint.histories().epochs();
        for (int epochIndex = 0; epochIndex < epochs.size(); epochIndex++) {
            Backfill backfill = epochs.get(epochIndex).findNewBackfill().orElse(null);
            if (backfill != null && !backfill.withoutState()) {
                model.replayBackfill(
                        epochIndex, auditCheckpoint, input, backfillDeadLetterCheck.createExpectations(backfill));
            }
        }
    }

    private void checkJournal(InputRetention retention, OutcomeCollector outcomes) {
        JournalCheck.verifyStreamTimes(auditCheckpoint, retention, ruleChanges, reportBuilder);
        if (!retention.isComplete()) {
            reportBuilder.recordUnverifiable(UnverifiableReason.INPUT_DELETED);
        } else if (auditCheckpoint.histories().hasRemovedSource()) {
            reportBuilder.recordUnverifiable(UnverifiableReason.SOURCE_REMOVED);
        } else if (lacksPluginFunction) {
            reportBuilder.recordUnverifiable(UnverifiableReason.PLUGIN_MISSING);
        } else if (options.isFullRange()) {
            JournalCheck.verifyCounters(auditCheckpoint.progress().counters(), outcomes, ruleChanges, reportBuilder);
        }
    }
}
