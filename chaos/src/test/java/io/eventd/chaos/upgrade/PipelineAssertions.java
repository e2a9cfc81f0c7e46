package io.eventd.chaos.upgrade;

import static io.eventd.testing.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.Auditor;
import io.eventd.audit.report.AuditReport;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.result.MetricRecord;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.status.BackfillWatcher;
import io.eventd.redis.client.ResultReader;
import io.eventd.testing.Waits;
import java.util.ArrayList;
import java.util.List;

/** Waits and assertions on a running pipeline. */
final class PipelineAssertions {
    private PipelineAssertions() {}

    /** Waits until a checkpoint that covers {@code recordCount} input records is committed. */
    static void awaitCommittedRecords(Pipeline pipeline, long recordCount) {
        try (JournalReader journal = JournalReader.open(KafkaClientFactory.of(pipeline), pipeline)) {
            waitUntil(() -> {
                CheckpointProgress progress = journal.poll().getCommittedProgress();
                return progress != null && progress.counters().recordsRead() >= recordCount;
            });
        }
    }

    /** Waits until {@code minCheckpointId} is committed, and no backfill is unfinished. */
    static void awaitBackfills(Pipeline pipeline, long minCheckpointId) {
        new BackfillWatcher(pipeline, Waits.DEFAULT_TIMEOUT, _ -> {}).awaitCompletion(_ -> true, minCheckpointId);
    }

    static AuditReport assertAuditPasses(Pipeline pipeline, long recordCount) {
        awaitCommittedRecords(pipeline, recordCount);
        AuditReport report = Auditor.audit(pipeline, AuditOptions.defaults());
        assertThat(report.passed()).as(report.toString()).isTrue();
        assertThat(report.getVerifiedCount(CheckedOutput.RESULTS))
                .as(report.toString())
                .isPositive();
        assertThat(report.getVerifiedCount(CheckedOutput.REDIS))
                .as(report.toString())
                .isPositive();
        return report;
    }

    static List<MetricRecord> readRedisResults(Pipeline pipeline, String metric) {
        List<MetricRecord> results = new ArrayList<>();
        try (ResultReader reader = ResultReader.open(pipeline)) {
            reader.forEachResult(metric, results::add);
        }
        return results;
    }
}
