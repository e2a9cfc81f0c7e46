package io.eventd.audit.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.audit.report.AuditReportBuilder;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.scope.RetainedOffsetRanges;
import io.eventd.audit.search.DocumentVersion.Origin;
import io.eventd.audit.sort.ExternalSorter;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.Limits;
import io.eventd.core.Polling;
import io.eventd.core.RetriableException;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TargetConfig;
import io.eventd.core.http.EndpointClient;
import io.eventd.core.metric.CompiledConsumers;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.MetricRecord;
import io.eventd.kafka.TargetGroups;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import io.eventd.kafka.status.ResultTopicOffsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * A document must be that of the record which its version names, and no older than the last record that the target had
 * passed. The index is read before the topics, so that every document has its record.
 */
public final class SearchIndexCheck {
    private static final Duration MAX_DELAY = Duration.ofMinutes(1);

    /** A target that makes no progress for the timeout divided by this is considered stopped. */
    private static final int STALL_TIMEOUT_DIVISOR = 6;

    private static final int MAX_PAGE_SIZE = 500;

    private final Pipeline pipeline;
    private final TargetConfig target;
    private final TopicReader reader;
    private final AuditOptions options;
    private final ExternalSorter sorter;
    private final ByteWriter row = new ByteWriter();
    private final long startMillis = System.currentTimeMillis();

    private SearchIndexCheck(
            Pipeline pipeline, TargetConfig target, TopicReader reader, AuditOptions options, ExternalSorter sorter) {
        this.pipeline = pipeline;
        this.target = target;
        this.reader = reader;
        this.options = options;
        this.sorter = sorter;
    }

    public static void checkIndexes(
            Pipeline pipeline,
            TopicReader reader,
            SpillDirectory spillDirectory,
            AuditOptions options,
            AuditReportBuilder reportBuilder) {
        for (TargetConfig target : pipeline.targets()) {
            if (target.destination() instanceof TargetConfig.SearchIndex(String index)) {
                new SearchIndexCheck(pipeline, target, reader, options, spillDirectory.createSorter())
                        .run(index, reportBuilder);
            }
        }
    }

    private void run(String index, AuditReportBuilder reportBuilder) {
        Map<TopicPartition, Long> appliedOffsets = awaitTarget();
        scanIndex(index);
        ResultTopicOffsets retained = ResultTopicOffsets.fetch(pipeline, reader, EndOffsetMode.LAST_STABLE_OFFSET);
        reader.read(retained.startOffsets(), retained.endOffsets(), record -> addRecord(record, appliedOffsets));
        RetainedOffsetRanges windows =
                RetainedOffsetRanges.ofOutput(reader, pipeline.metricsTopic(), ConsumerRecord::timestamp);
        long retentionBound = windows.retentionBound() + Limits.MAX_FUTURE_MILLIS;

        PeekingIterator<DocumentVersion> versions = new PeekingIterator<>(sorter, DocumentVersion::read);
        while (versions.hasNext()) {
            String id = versions.peek().id();
            DocumentVersion document = versions.peek().origin() == Origin.SCANNED ? versions.next() : null;
            DocumentVersion named = versions.hasNext(next -> next.id().equals(id)) ? versions.peek() : document;
            DocumentVersion.ResultName name = Objects.requireNonNull(named).name();
            CheckResult result = named.origin() == Origin.SCANNED
                    ? verifyUnmatchedDocument(named, retentionBound)
                    : verifyDocument(document, versions);
            if (options.containsWindowStart(name.windowStart())) {
                reportBuilder.recordResult(
                        CheckedOutput.SEARCH_INDEX, () -> target.name() + ": " + name.text(), result);
            }
        }
    }

    /** Returns the offsets that the target has passed. */
    private Map<TopicPartition, Long> awaitTarget() {
        ResultTopicOffsets committed = ResultTopicOffsets.fetch(pipeline, reader, EndOffsetMode.LAST_STABLE_OFFSET);
        try (TargetGroups groups = new TargetGroups(pipeline)) {
            Supplier<Map<TopicPartition, Long>> offsets = () -> groups.fetchOffsets(target).entrySet().stream()
                    .collect(Collectors.toMap(
                            Map.Entry::getKey, entry -> entry.getValue().offset()));
            Polling.waitUntil(options.timeout(), () -> {
                Map<TopicPartition, Long> applied = offsets.get();
                return committed.computeLag(applied) == 0
                        || !Polling.waitUntil(
                                options.timeout().dividedBy(STALL_TIMEOUT_DIVISOR),
                                () -> !offsets.get().equals(applied));
            });
            return offsets.get();
        }
    }

    private void scanIndex(String index) {
        try (IndexScanner scanner = new IndexScanner(target.http(), index)) {
            scanner.scanDocuments(computePageSize(), hit -> {
                JsonNode metric = hit.at("/_source/metric");
                if (!metric.isString() || target.includesMetric(metric.stringValue())) {
                    sorter.add(DocumentVersion.ofHit(hit).write(row.clear()));
                }
            });
        } catch (RetriableException failure) {
            throw new RetriableException(
                    "Cannot read the index of the target " + target.name() + ": " + failure.getMessage() + ".");
        }
    }

    /** A page must fit in one response. A document has its group and its values twice, and some metadata. */
    private int computePageSize() {
        long maxResultBytes = CompiledConsumers.compileAllMetrics(PipelinePlan.of(pipeline)).stream()
                .mapToLong(CompiledMetric::computeMaxResultBytes)
                .reduce(1, Math::max);
        return Math.clamp(EndpointClient.MAX_RESPONSE_BYTES / (3 * maxResultBytes), 1, MAX_PAGE_SIZE);
    }

    /** The check of the results topics reports a record that is not a result. */
    private void addRecord(ConsumerRecord<byte[], byte[]> record, Map<TopicPartition, Long> appliedOffsets) {
        if (record.key() == null || !target.includesMetric(new String(record.key(), UTF_8).split(":", 2)[0])) {
            return;
        }
        MetricRecord result;
        try {
            result = record.value() == null ? null : MetricRecord.parse(record.value());
        } catch (JacksonException _) {
            return;
        }
        long appliedOffset = appliedOffsets.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L);
        Origin origin = record.offset() < appliedOffset ? Origin.APPLIED : Origin.PENDING;
        sorter.add(DocumentVersion.ofRecord(record, result, origin).write(row.clear()));
    }

    /** Documents outlive the retention of their records. */
    private static CheckResult verifyUnmatchedDocument(DocumentVersion document, long retentionBound) {
        long windowStart = document.name().windowStart();
        if (document.content() == null) {
            return CheckResult.Match.ABSENT;
        }
        return ResultKey.isTime(windowStart) && windowStart <= retentionBound
                ? new CheckResult.Unverifiable(UnverifiableReason.OUTPUT_DELETED)
                : new CheckResult.Mismatch(Kind.EXTRA, "it matches no committed result: " + document.content());
    }

    /** Consumes the records of one result. */
    private CheckResult verifyDocument(@Nullable DocumentVersion document, PeekingIterator<DocumentVersion> records) {
        String id = records.peek().id();
        DocumentVersion expected = null;
        DocumentVersion firstMissing = null;
        while (records.hasNext(next -> next.id().equals(id))) {
            DocumentVersion record = records.next();
            if (record.origin() == Origin.APPLIED || (document != null && record.offset() <= document.offset())) {
                expected = record;
            } else if (firstMissing == null) {
                firstMissing = record;
            }
        }
        if (firstMissing != null && firstMissing.timestamp() < startMillis - MAX_DELAY.toMillis()) {
            return new CheckResult.Mismatch(
                    Kind.BEHIND, "it lacks the version of " + Instant.ofEpochMilli(firstMissing.timestamp()));
        }
        // Compaction may have removed the record of a document that is about to be replaced.
        boolean hasRecord = expected != null && (document == null || document.offset() <= expected.offset());
        if (expected == null || (!hasRecord && firstMissing != null)) {
            return new CheckResult.Unverifiable(UnverifiableReason.NOT_PROJECTED);
        }
        return compareContent(expected.content(), document == null ? null : document.content());
    }

    private static CheckResult compareContent(@Nullable String expected, @Nullable String actual) {
        if (expected == null) {
            return actual == null
                    ? CheckResult.Match.ABSENT
                    : new CheckResult.Mismatch(Kind.EXTRA, "it contains " + actual + ", but was retracted");
        }
        if (actual == null) {
            return new CheckResult.Mismatch(Kind.MISSING, "expected " + expected);
        }
        return expected.equals(actual) ? CheckResult.Match.VERIFIED : CheckResult.ofWrongValue(expected, actual);
    }
}
