package io.eventd.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.check.PublishedResults;
import io.eventd.audit.explain.ExplainQuery;
import io.eventd.audit.explain.ExplainedEvent;
import io.eventd.audit.explain.Explanation;
import io.eventd.audit.report.AuditReport;
import io.eventd.audit.report.AuditReportBuilder;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.scope.AuditedInput;
import io.eventd.audit.scope.InputRetention;
import io.eventd.audit.scope.RetainedOffsetRanges;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.repair.Repair;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.upgrade.BackfillRequest;
import io.eventd.core.upgrade.PlanningContext;
import io.eventd.core.upgrade.RetainedInput;
import io.eventd.core.upgrade.UpgradePlan;
import io.eventd.core.upgrade.UpgradePlanner;
import io.eventd.engine.graph.StageTestHarness;
import io.eventd.formats.InputFormats;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Runs a pipeline in the engine's stage harness, and audits everything but Redis, without servers. */
final class InMemoryAudit {
    private static final RetainedOffsetRanges ALL_RETAINED =
            new RetainedOffsetRanges(Map.of(), Map.of(), RetainedOffsetRanges.NONE_DELETED);

    final StageTestHarness harness;

    /** What the audit reads. A test may change it, so that it differs from what the stages have read. */
    final List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();

    InputRetention retention = InputRetention.COMPLETE;

    private final Map<Long, Repair> repairs = new HashMap<>();
    private final Map<TopicPartition, Long> recordCounts = new HashMap<>();

    InMemoryAudit(Pipeline pipeline, List<TestRecord> tableSnapshots, int parallelism) {
        harness = new StageTestHarness(pipeline, parallelism);
        tableSnapshots.forEach(this::sendRecord);
        harness.start(pipeline, harness.job().definitions(), null, parallelism);
    }

    void sendRecord(TestRecord record) {
        long offset = recordCounts.merge(record.partition(), 1L, Long::sum) - 1;
        records.add(record.toConsumerRecord(offset));
        harness.sendRecord(
                record.partition().topic(),
                record.partition().partition(),
                record.key(),
                record.json(),
                record.timestamp());
    }

    void sendEvent(String topic, int partition, long second, String fields) {
        sendRecord(TestRecord.ofEvent(topic, partition, second, fields));
    }

    /** Makes later backfills read the value of {@code corrected} at {@code offset} of its partition. */
    void storeRepair(long offset, TestRecord corrected) {
        String value = Base64.getEncoder().encodeToString(corrected.json().getBytes(UTF_8));
        repairs.put(
                (long) repairs.size(),
                new Repair(
                        corrected.partition().topic(),
                        corrected.partition().partition(),
                        offset,
                        0,
                        1,
                        new Repair.Correction(value, false, null, null, Map.of())));
        harness.repairs = new RepairIndex(repairs);
    }

    void completeCheckpoint() {
        harness.completeCheckpoint(_ -> false, _ -> true);
    }

    void upgradePipeline(Pipeline pipeline, int parallelism) {
        startEpoch(
                pipeline,
                UpgradePlanner.planResume(pipeline, harness.lastSnapshot.state(), createPlanningContext()),
                parallelism);
    }

    void startBackfill(BackfillRequest request, int parallelism) {
        Pipeline pipeline = harness.job().pipeline();
        startEpoch(
                pipeline,
                UpgradePlanner.planBackfill(pipeline, harness.lastSnapshot.state(), request, createPlanningContext()),
                parallelism);
    }

    private PlanningContext createPlanningContext() {
        return new PlanningContext(
                Instant.EPOCH,
                InputFormats::getFingerprint,
                harness.output.progressByCheckpoint.lastEntry().getValue(),
                snapshot -> new RetainedInput(
                        snapshot.positions().stream()
                                .map(position -> new OffsetRange(
                                        position.topic(), position.partition(), 0, position.nextOffset()))
                                .toList(),
                        Map.of(),
                        Set.of(),
                        Set.of(),
                        repairs.size()));
    }

    private void startEpoch(Pipeline pipeline, UpgradePlan plan, int parallelism) {
        harness.start(pipeline, plan.approve(true), harness.lastSnapshot, parallelism);
    }

    /** Returns the index of the last published result that satisfies {@code condition}. */
    int findLastResult(Predicate<MetricRecord> condition) {
        List<MetricRecord> results = harness.output.results;
        return IntStream.range(0, results.size())
                .filter(index -> condition.test(results.get(index)))
                .max()
                .orElseThrow();
    }

    void removeResult(int index) {
        harness.output.results.remove(index);
        harness.output.resultHeaders.remove(index);
    }

    /** Replaces {@code original} in the JSON of a published result. */
    void editResult(int index, String original, String replacement) {
        String json = new String(harness.output.results.get(index).toJson(), UTF_8);
        assertThat(json).contains(original);
        harness.output.results.set(
                index, MetricRecord.parse(json.replace(original, replacement).getBytes(UTF_8)));
    }

    /** Publishes {@code result} as if the last checkpoint had written it. */
    void appendResult(MetricRecord result) {
        harness.output.results.add(result);
        harness.output.resultHeaders.add(Map.of(
                CommitMarker.CHECKPOINT_HEADER,
                harness.output.progressByCheckpoint.lastKey().toString()));
    }

    /** Audits the last committed checkpoint, with a sort buffer so small that most sorts spill. */
    AuditReport runAudit() {
        Pipeline pipeline = harness.job().pipeline();
        AuditCheckpoint checkpoint = createCheckpoint();
        AuditOptions options = AuditOptions.defaults();
        AuditReportBuilder reportBuilder = new AuditReportBuilder();
        try (SpillDirectory spillDirectory = new SpillDirectory(64 << 10)) {
            PublishedResults published =
                    new PublishedResults(pipeline.totalsTopic(), checkpoint, options, spillDirectory, reportBuilder);
            readResults(published::add);
            Recomputation recomputation = new Recomputation(checkpoint, options, spillDirectory, reportBuilder);
            readDeadLetters(recomputation::addDeadLetter);
            long recordsRead = recomputation.run(
                    new InMemoryRecords(), published, RetainedOffsetRanges.NONE_DELETED, ALL_RETAINED);
            return reportBuilder.build(checkpoint.checkpointId(), recordsRead);
        }
    }

    Explanation explainResult(ExplainQuery query, Consumer<ExplainedEvent> out) {
        try (SpillDirectory spillDirectory = new SpillDirectory(64 << 10)) {
            Explainer explainer = new Explainer(
                    query,
                    harness.job().pipeline().totalsTopic(),
                    createCheckpoint(),
                    AuditOptions.defaults(),
                    spillDirectory);
            readResults(explainer::addResult);
            readDeadLetters(explainer::addDeadLetter);
            return explainer.run(new InMemoryRecords(), RetainedOffsetRanges.NONE_DELETED, out);
        }
    }

    private AuditCheckpoint createCheckpoint() {
        return AuditCheckpoint.ofCheckpoints(
                harness.output.definitions,
                List.copyOf(harness.output.progressByCheckpoint.values()),
                harness.output.committedMarkers);
    }

    private void readResults(Consumer<ConsumerRecord<byte[], byte[]>> out) {
        Pipeline pipeline = harness.job().pipeline();
        for (int index = 0; index < harness.output.results.size(); index++) {
            MetricRecord result = harness.output.results.get(index);
            String topic = result.windowStart() == null ? pipeline.totalsTopic() : pipeline.metricsTopic();
            ConsumerRecord<byte[], byte[]> record = new TestRecord(
                            new TopicPartition(topic, 0), 0, null, new String(result.toJson(), UTF_8))
                    .toConsumerRecord(index);
            harness.output
                    .resultHeaders
                    .get(index)
                    .forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
            out.accept(record);
        }
    }

    private void readDeadLetters(Consumer<ConsumerRecord<byte[], byte[]>> out) {
        String topic = harness.job().pipeline().deadLettersTopic();
        harness.output.deadLetters.forEach(
                deadLetter -> out.accept(new ConsumerRecord<>(topic, 0, 0, null, deadLetter.toJson())));
    }

    private final class InMemoryRecords implements AuditedInput {
        @Override
        public InputRetention getRetention() {
            return retention;
        }

        @Override
        public void readRecords(Consumer<ConsumerRecord<byte[], byte[]>> consumer) {
            records.forEach(consumer);
        }

        @Override
        public void readRange(OffsetRange range, Consumer<ConsumerRecord<byte[], byte[]>> consumer) {
            records.stream()
                    .filter(record -> record.topic().equals(range.topic()) && record.partition() == range.partition())
                    .filter(record -> record.offset() >= range.startOffset() && record.offset() < range.endOffset())
                    .forEach(consumer);
        }

        @Override
        public RepairIndex readRepairs(Backfill backfill) {
            return new RepairIndex(repairs).before(backfill.repairsEndOffset());
        }

        @Override
        public boolean mayLackRecord(AuditCheckpoint.AuditedPartition audited, long offset) {
            return retention.boundsByTopic().containsKey(audited.position().topic());
        }
    }
}
