package io.eventd.audit;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;

import io.eventd.audit.aggregate.JsonPayloads;
import io.eventd.audit.model.ClassifiedEvent.EventOutcome;
import io.eventd.audit.model.Expectation;
import io.eventd.audit.model.ExpectedResult;
import io.eventd.audit.model.OutcomeCollector;
import io.eventd.audit.model.ReferenceModel;
import io.eventd.audit.model.UnknownSchemaRecords;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.scope.CheckpointOffsets;
import io.eventd.audit.scope.InputRetention;
import io.eventd.audit.scope.MetricVersionIndex;
import io.eventd.audit.scope.ReplayedStreamTime;
import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.scope.TableReadHistory;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.audit.trace.ResultTrace;
import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.BackfillScope;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.StreamTimeAdjustment;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.repair.RepairIndex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Runs the reference model without servers. Times are in seconds after {@link #T0}. */
final class ReferenceModelRunner {
    static final long T0 = 1_700_004_600_000L;
    private static final int MAX_PARTITIONS_PER_TOPIC = 100;

    final Map<String, ExpectedResult> results = new LinkedHashMap<>();
    final List<String> deadLetters = new ArrayList<>();

    private final List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    private final Map<TopicPartition, AuditCheckpoint.AuditedPartition> partitions = new HashMap<>();
    private DefinitionHistory definitions;
    private MetricVersionIndex histories;
    private OutcomeCollector outcomes;
    private long currentRulesOffset;

    /** Uses {@code out-of-order: 10s} and {@code lateness: 20s}. {@code streams} may follow or replace the source setting. */
    ReferenceModelRunner(String sourceSetting, String... metrics) {
        this(parse(sourceSetting, metrics));
    }

    ReferenceModelRunner(Pipeline pipeline) {
        definitions = DefinitionHistory.createInitial(pipeline);
    }

    /** Declares that eventd 0.1 read the records before {@code offset}. */
    ReferenceModelRunner setCurrentRulesOffset(long offset) {
        currentRulesOffset = offset;
        return this;
    }

    /**
     * Replaces the metrics as eventd 0.1 did, which drained the windows of each old definition. All previous events must be in
     * partition 0, with stream time {@code second}.
     */
    ReferenceModelRunner upgradeByDraining(long second, String... metrics) {
        long time = T0 + second * 1000;
        DefinitionEpoch previous = definitions.currentEpoch();
        Pipeline pipeline = parse("", metrics);
        List<MetricVersion> versions = new ArrayList<>();
        Map<String, Integer> generations = new HashMap<>();
        for (MetricVersion old : previous.metricVersions()) {
            if (old.metric().window().hasBounds()) {
                versions.add(new MetricVersion(
                        old.metric(),
                        old.input(),
                        1,
                        1,
                        0,
                        old.cutoverTime(),
                        time,
                        old.cleanupTime(),
                        null,
                        BackfillScope.ALL));
            }
        }
        for (Metric metric : pipeline.metrics()) {
            generations.put(metric.name(), 2);
            versions.add(MetricVersion.startingAfter(time, metric, pipeline.getInput(metric), 2));
        }
        DefinitionEpoch epoch = new DefinitionEpoch(
                1,
                2,
                List.of(new CheckpointProgress.PartitionPosition("in", 0, 0, records.size(), time, false)),
                previous.sources(),
                previous.streams(),
                previous.dedupeExpiryTimes(),
                versions,
                List.of(),
                previous.operators());
        definitions = new DefinitionHistory(0, generations, List.of(previous, epoch), Map.of(), false);
        return this;
    }

    private static Pipeline parse(String sourceSetting, String... metrics) {
        return PipelineFile.parse(
                """
                name: worked
                source:
                  topics: [in]
                  time: {field: t, out-of-order: 10s, lateness: 20s}
                  %s
                metrics:
                  %s
                """.formatted(sourceSetting.replace("streams:", "\nstreams:"), String.join("\n  ", metrics)),
                "worked.yaml",
                Map.of());
    }

    /** @param fields JSON members, written with single quotes */
    ReferenceModelRunner addEvent(int partition, long second, String fields) {
        return addRecord(
                partition, T0 * 2, "{'t':" + (T0 + second * 1000) + (fields.isEmpty() ? "" : ",") + fields + "}");
    }

    ReferenceModelRunner addRecord(int partition, long timestamp, String text) {
        return addRecord(new TestRecord(new TopicPartition("in", partition), timestamp, null, text.replace('\'', '"')));
    }

    ReferenceModelRunner addRecord(TestRecord record) {
        long offset = records.stream()
                .filter(earlier -> record.partition().equals(new TopicPartition(earlier.topic(), earlier.partition())))
                .count();
        records.add(record.toConsumerRecord(offset));
        return this;
    }

    ReferenceModelRunner addAdjustment(StreamTimeAdjustment.Cause cause, long offset, long second) {
        getPartition("in", 0)
                .streamTime()
                .addAdjustment(new StreamTimeAdjustment(cause, "in", 0, offset, offset, T0 + second * 1000));
        return this;
    }

    ReferenceModelRunner run() {
        histories = new MetricVersionIndex(definitions, List.of());
        try (SpillDirectory spillDirectory = new SpillDirectory(8 << 10)) {
            ReferenceModel model = new ReferenceModel(
                    histories,
                    new CheckpointOffsets(),
                    AuditOptions.defaults(),
                    InputRetention.COMPLETE,
                    _ -> RepairIndex.EMPTY,
                    new UnknownSchemaRecords(),
                    spillDirectory,
                    (position, time, expectation, deadLetter) -> {
                        if (deadLetter != null) {
                            deadLetters.add(position.partitionIndex() + ":" + position.offset() + " " + deadLetter
                                    + (expectation == Expectation.OPTIONAL ? "?" : ""));
                        }
                    },
                    (_, _) -> {},
                    new ResultTrace(null, spillDirectory));
            records.forEach(record -> model.accept(getPartition(record.topic(), record.partition()), record));
            outcomes = model.finishInput(listFinalProgress());
            model.emitResults(expected -> {
                if (histories
                        .all()
                        .get(expected.key().ownerIndex())
                        .mayPublish(expected.key().windowStart())) {
                    results.put(formatResultName(expected), expected);
                }
            });
        }
        return this;
    }

    /** Formats each result as metric, group, window and payload; an ambiguous one has its event count range instead. */
    List<String> formatResults() {
        List<String> lines = new ArrayList<>();
        results.forEach((name, result) -> lines.add(name + " "
                + (result.ambiguous()
                        ? result.eventCount() + " to " + (result.eventCount() + result.uncertainEventCount())
                        : result.payload().toString().replace('"', '\''))));
        return lines;
    }

    String formatCount(EventOutcome outcome) {
        return outcomes.getCount(outcome).toString();
    }

    CheckResult verifyPayload(String result, String payload) {
        ExpectedResult.Payload expected = results.get(result).payload();
        return payload == null
                ? expected.verifyAbsent()
                : expected.verifyPayload(JsonPayloads.parse(payload.replace('\'', '"')));
    }

    private String formatResultName(ExpectedResult result) {
        ResultKey key = result.key();
        return histories.getMetricName(key.ownerIndex()) + " " + key.group()
                + (key.windowStart() == ResultKey.TOTAL
                        ? ""
                        : " " + (key.windowStart() - T0) / 1000 + ".." + (result.windowEnd() - T0) / 1000);
    }

    /** Returns the progress at the end of bounded input, when every keyed operator has emitted all its rows. */
    private List<InputProgress> listFinalProgress() {
        return definitions.currentEpoch().sources().stream()
                .map(source -> new InputProgress(source.topics(), MAX_TIME, null, MAX_TIME))
                .toList();
    }

    private AuditCheckpoint.AuditedPartition getPartition(String topic, int partition) {
        List<String> topics = PipelinePlan.of(definitions.currentEpoch()).inputTopics().stream()
                .sorted()
                .toList();
        return partitions.computeIfAbsent(
                new TopicPartition(topic, partition),
                topicPartition -> new AuditCheckpoint.AuditedPartition(
                        topics.indexOf(topic) * MAX_PARTITIONS_PER_TOPIC + partition,
                        topicPartition,
                        new CheckpointProgress.PartitionPosition(
                                topic, partition, 0, 0, 0, false, currentRulesOffset, null, 0),
                        new ReplayedStreamTime(currentRulesOffset),
                        new TableReadHistory()));
    }
}
