package io.eventd.audit;

import static io.eventd.engine.graph.StageTestHarness.PARTITION_COUNT;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.report.AuditReport;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.DeadLetter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads the partitions of a Debezium table in a given order, and then looks its rows up with probe events. The table's key
 * is the column {@code k}, and the results have its column {@code v}. All JSON uses single quotes.
 */
final class TableLookupFixture {
    private static final String PIPELINE = """
            name: lookups
            sources:
              items: {topics: items, key: k, changelog: debezium, time: {TIME_FIELD out-of-order: 1h}}
              probes: {topics: probes, time: {field: t, unit: s, out-of-order: 1h}}
            streams:
              matched: {from: probes, lookup: {item: {table: items, key: k}}}
            metrics:
              seen: {from: matched, by: [t, k], values: {v: max(item.v)}}
              rows: {from: items, by: [k], values: {v: sum(v), n: count(*)}}
            """;

    private final InMemoryAudit audit;
    private final List<Deque<TestRecord>> unreadRecords = Stream.<Deque<TestRecord>>generate(ArrayDeque::new)
            .limit(PARTITION_COUNT)
            .toList();
    private final List<TestRecord> probes = new ArrayList<>();
    private final Map<String, String> expectedPayloads = new TreeMap<>();
    private final Set<String> auditedOnlyResults = new HashSet<>();

    /** @param hasTimeField whether a row applies from its column {@code t}, in seconds */
    TableLookupFixture(boolean hasTimeField) {
        String yaml = PIPELINE.replace("TIME_FIELD", hasTimeField ? "field: t, unit: s, " : "");
        audit = new InMemoryAudit(PipelineFile.parse(yaml, "pipeline.yaml", Map.of()), List.of(), 1);
    }

    /** {@code key} and {@code value} may be null. */
    void addRecord(int partition, int kafkaSecond, String key, String value) {
        unreadRecords
                .get(partition)
                .add(new TestRecord(
                        new TopicPartition("items", partition), kafkaSecond * 1000L, toJson(key), toJson(value)));
    }

    /** Adds a lookup whose result only the audit verifies. */
    void addProbe(Object key, int second) {
        auditedOnlyResults.add(registerProbe(key, second));
    }

    /** @param value null if the lookup must find no row */
    void expectLookup(Object key, int second, Integer value) {
        expectedPayloads.put(registerProbe(key, second), "{\"v\":" + value + "}");
    }

    /** Declares a row that the table must have in the end. */
    void expectRow(Object key, int value) {
        expectedPayloads.put("rows total " + key, "{\"v\":" + value + ",\"n\":1}");
    }

    /** Returns the name of the probe's result. */
    private String registerProbe(Object key, int second) {
        String json = toJson("{'t':%d,'k':'%s'}".formatted(second, key));
        probes.add(new TestRecord(new TopicPartition("probes", 0), second * 1000L, null, json));
        return "seen total " + second + ":" + key;
    }

    private static String toJson(String text) {
        return text == null ? null : text.replace('\'', '"');
    }

    /** Reads all of {@code firstPartition}, and then the other one. */
    void readPartitions(int firstPartition) {
        readRecords(firstPartition, Integer.MAX_VALUE);
        restartFromCheckpoint(1);
        readRecords(1 - firstPartition, Integer.MAX_VALUE);
    }

    /** Reads runs of fewer than {@code runLengthBound} records, and restarts after one in {@code runsPerRestart}. */
    void readInRandomOrder(Random random, int runLengthBound, int runsPerRestart) {
        while (unreadRecords.stream().anyMatch(records -> !records.isEmpty())) {
            readRecords(random.nextInt(PARTITION_COUNT), random.nextInt(runLengthBound));
            if (random.nextInt(runsPerRestart) == 0) {
                restartFromCheckpoint(1 + random.nextInt(2));
            }
        }
    }

    void readRecords(int partition, int maxCount) {
        Deque<TestRecord> records = unreadRecords.get(partition);
        for (int count = Math.min(records.size(), maxCount); count > 0; count--) {
            audit.sendRecord(records.remove());
        }
    }

    void restartFromCheckpoint(int parallelism) {
        audit.completeCheckpoint();
        audit.harness.restartFromLastSnapshot(parallelism);
    }

    void assertResults() {
        probes.forEach(audit::sendRecord);
        audit.harness.drainOutput();
        Map<String, String> payloads = audit.harness.readLatestPayloads();
        payloads.keySet().removeAll(auditedOnlyResults);
        assertThat(payloads).containsExactlyInAnyOrderEntriesOf(expectedPayloads);
        AuditReport report = audit.runAudit();
        assertThat(report.discrepancies()).isEmpty();
        assertThat(report.unverifiableCounts()).isEmpty();
    }

    List<DeadLetter> getDeadLetters() {
        return audit.harness.output.deadLetters;
    }
}
