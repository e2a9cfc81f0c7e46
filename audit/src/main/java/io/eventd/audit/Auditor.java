package io.eventd.audit;

import io.eventd.audit.check.ExpectedRedisWrites;
import io.eventd.audit.check.PublishedResults;
import io.eventd.audit.check.RedisCheck;
import io.eventd.audit.check.RedisSnapshot;
import io.eventd.audit.check.UnreadInputCheck;
import io.eventd.audit.explain.ExplainQuery;
import io.eventd.audit.explain.ExplainedEvent;
import io.eventd.audit.explain.Explanation;
import io.eventd.audit.report.AuditReport;
import io.eventd.audit.report.AuditReportBuilder;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.scope.AuditedInput;
import io.eventd.audit.scope.RetainedInput;
import io.eventd.audit.scope.RetainedOffsetRanges;
import io.eventd.audit.search.SearchIndexCheck;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.Limits;
import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PluginRequirements;
import io.eventd.core.plugin.Model;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.ModelTopic;
import io.eventd.kafka.TopicReader;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Verifies a pipeline's results, dead letters, counters, Redis keys and search indexes against its input. Read-only. */
public final class Auditor {
    private final Pipeline pipeline;
    private final AuditOptions options;
    private final TopicReader reader;
    private final SpillDirectory spillDirectory;
    private final AuditCheckpoint auditCheckpoint;
    private final AuditReportBuilder reportBuilder;

    private Auditor(
            Pipeline pipeline,
            AuditOptions options,
            TopicReader reader,
            SpillDirectory spillDirectory,
            AuditCheckpoint auditCheckpoint) {
        this.pipeline = pipeline;
        this.options = options;
        this.reader = reader;
        this.spillDirectory = spillDirectory;
        this.auditCheckpoint = auditCheckpoint;
        this.reportBuilder = new AuditReportBuilder();
    }

    /**
     * Audits the last fully committed checkpoint. The pipeline may be running or stopped.
     *
     * @param pipeline supplies the name and the connections, registries included; the metric definitions come from the journal
     * @throws io.eventd.core.EventdException if Kafka or Redis is unreachable, or no checkpoint is committed
     */
    public static AuditReport audit(Pipeline pipeline, AuditOptions options) {
        return runAtLatestCheckpoint(pipeline, options, Auditor::run);
    }

    /**
     * Lists the events behind one result, at the last fully committed checkpoint. It does not use Redis.
     *
     * @param out receives the events in order of their time and position
     */
    public static Explanation explain(
            Pipeline pipeline, ExplainQuery query, AuditOptions options, Consumer<ExplainedEvent> out) {
        return runAtLatestCheckpoint(pipeline, options, auditor -> auditor.explainResult(query, out));
    }

    private static <T> T runAtLatestCheckpoint(Pipeline pipeline, AuditOptions options, Function<Auditor, T> action) {
        KafkaClientFactory clientFactory = KafkaClientFactory.of(pipeline);
        clientFactory.requireBroker();
        try (TopicReader reader = TopicReader.open(clientFactory);
                SpillDirectory spillDirectory = new SpillDirectory(options.sortBufferBytes())) {
            // A job that has just started may take a whole interval to begin its first checkpoint.
            Duration checkpointTimeout = options.timeout()
                    .plusMillis(CheckpointInterval.of(pipeline.flink()).millis());
            AuditCheckpoint auditCheckpoint =
                    AuditCheckpoint.readLatest(pipeline, clientFactory, reader, checkpointTimeout);
            List<Model> models = PluginRequirements.of(
                            auditCheckpoint.histories().epochs())
                    .modelDigests()
                    .stream()
                    .map(digest -> ModelTopic.acquireModel(pipeline, digest))
                    .toList();
            try {
                return action.apply(new Auditor(pipeline, options, reader, spillDirectory, auditCheckpoint));
            } finally {
                models.forEach(Model::release);
            }
        }
    }

    private Explanation explainResult(ExplainQuery query, Consumer<ExplainedEvent> out) {
        Explainer explainer = new Explainer(query, pipeline.totalsTopic(), auditCheckpoint, options, spillDirectory);
        long resultRetentionBound = readResults(explainer::addResult);
        readDeadLetters(explainer::addDeadLetter);
        return explainer.run(new RetainedInput(pipeline, reader, auditCheckpoint), resultRetentionBound, out);
    }

    private AuditReport run() {
        PublishedResults published =
                new PublishedResults(pipeline.totalsTopic(), auditCheckpoint, options, spillDirectory, reportBuilder);
        long resultRetentionBound = readResultsAndCheckRedis(published);
        SearchIndexCheck.checkIndexes(pipeline, reader, spillDirectory, options, reportBuilder);

        AuditedInput input = new RetainedInput(pipeline, reader, auditCheckpoint);
        Recomputation recomputation = new Recomputation(auditCheckpoint, options, spillDirectory, reportBuilder);
        RetainedOffsetRanges deadLetters = readDeadLetters(recomputation::addDeadLetter);
        long recordsRead = recomputation.run(input, published, resultRetentionBound, deadLetters);

        try (JournalReader journal = JournalReader.open(KafkaClientFactory.of(pipeline), pipeline)) {
            new UnreadInputCheck(reader, journal, reportBuilder)
                    .run(auditCheckpoint.progress(), UnreadInputCheck.DISCOVERY_TIMEOUT);
        }
        return reportBuilder.build(auditCheckpoint.checkpointId(), recordsRead);
    }

    /**
     * Reads Redis before the result topics, so that every Redis key has its record, and compares the two.
     *
     * @return the greatest window start whose records retention may have deleted
     */
    private long readResultsAndCheckRedis(PublishedResults published) {

        RedisSnapshot snapshot = RedisSnapshot.capture(pipeline, reader, spillDirectory, options.timeout());
        ExpectedRedisWrites expectedWrites =
                new ExpectedRedisWrites(pipeline, snapshot, auditCheckpoint, reportBuilder);
        long retentionBound =
                readResults(record -> published.add(record).ifPresent(result -> expectedWrites.add(record, result)));
        new RedisCheck(snapshot, retentionBound, options).run(reportBuilder);
        return retentionBound;
    }

    /** Reads both result topics, and returns the greatest window start whose records retention may have deleted. */
    private long readResults(Consumer<ConsumerRecord<byte[], byte[]>> out) {
        RetainedOffsetRanges windows =
                RetainedOffsetRanges.ofOutput(reader, pipeline.metricsTopic(), ConsumerRecord::timestamp);
        RetainedOffsetRanges totals =
                RetainedOffsetRanges.ofOutput(reader, pipeline.totalsTopic(), ConsumerRecord::timestamp);
        for (RetainedOffsetRanges topic : List.of(windows, totals)) {
            reader.read(topic.startOffsets(), topic.endOffsets(), out);
        }
        // A window starts at most this long after its records were written.
        return windows.isComplete()
                ? RetainedOffsetRanges.NONE_DELETED
                : windows.retentionBound() + Limits.MAX_FUTURE_MILLIS;
    }

    private RetainedOffsetRanges readDeadLetters(Consumer<ConsumerRecord<byte[], byte[]>> out) {
        RetainedOffsetRanges deadLetters =
                RetainedOffsetRanges.ofOutput(reader, pipeline.deadLettersTopic(), auditCheckpoint::getCheckpointId);
        reader.read(deadLetters.startOffsets(), deadLetters.endOffsets(), out);
        return deadLetters;
    }
}
