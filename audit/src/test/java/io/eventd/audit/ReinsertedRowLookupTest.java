package io.eventd.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.report.AuditReport;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.core.pipelinefile.PipelineFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A deletion hides no row that the table receives after it, whatever that row's time. */
class ReinsertedRowLookupTest {
    private static final int MONTH_SECONDS = 30 * 86_400;
    private static final String DEBEZIUM = "changelog: debezium,";
    private static final String PIPELINE = """
            name: reinsertions
            sources:
              items: {topics: items, key: id, CHANGELOG time: {field: t, unit: s, out-of-order: 1s}}
              probes: {topics: probes, time: {field: t, unit: s, out-of-order: 1s}}
            streams:
              matched: {from: probes, lookup: {item: {table: items, key: id}}}
            metrics:
              seen: {from: matched, by: [t, id], values: {v: max(item.v)}}
            """;

    private final Map<String, String> expectedPayloads = new TreeMap<>();
    private InMemoryAudit audit;
    private int logOffset;

    /** A deletion has no value, and its {@code second} is its Kafka timestamp. */
    private record Change(int index, int second, Integer value) {}

    @ParameterizedTest
    @ValueSource(ints = {5, 10, 15, 20})
    void findsRowThatIsInsertedAfterItsDeletion(int rowSecond) {
        start("");
        sendRecord(10, 1, formatRow(1, 10, 1));
        sendRecord(20, 1, null);
        sendRecord(30, 1, formatRow(1, rowSecond, 2));
        sendProbe(40, 1, 2);
        assertLookups(Map.of());
    }

    /** The tombstone's Kafka timestamp is later than the database's time of the insert. */
    @ParameterizedTest
    @CsvSource({"d, 5", "d, 15", "t, 5"})
    void findsRowThatOneTransactionDeletesAndInserts(String operation, int rowSecond) {
        start(DEBEZIUM);
        sendEnvelope(10, 10, "'op':'c','after':" + formatRow(1, 10, 1));
        sendEnvelope(21, 20, "'op':'" + operation + "','before':{'id':1}");
        if (operation.equals("d")) {
            sendRecord(22, 1, null);
        }
        sendEnvelope(23, 20, "'op':'c','after':" + formatRow(1, rowSecond, 2));
        sendProbe(40, 1, 2);
        assertLookups(Map.of());
    }

    @Test
    void appliesDeletionThatWasLoggedBeforeTheSnapshotOfItsRow() {
        start(DEBEZIUM);
        sendEnvelope(11, 10, "'op':'r','after':" + formatRow(1, 5, 1));
        sendEnvelope(12, 9, "'op':'d','before':{'id':1}");
        sendProbe(40, 1, null);
        assertLookups(Map.of());
    }

    @Test
    void findsRowThatIsInsertedAfterItsKeysVersionsWerePruned() {
        deleteRowAndPruneVersions();

        sendRecord(MONTH_SECONDS + 20, 1, formatRow(1, 5, 2));
        sendProbe(MONTH_SECONDS + 30, 1, 2);
        audit.harness.setFullyReadTime((MONTH_SECONDS + 40) * 1000L);
        // The earlier probes were looked up before the new row arrived.
        assertLookups(Map.of(UnverifiableReason.LATE_VERSION, 1L));
    }

    /** The keys differ only by a deletion, so a lookup that dropped old deletions would give both the same row. */
    @Test
    void deletionOfAnyAgeSelectsAmongLaterRows() {
        deleteRowAndPruneVersions();

        for (int key = 1; key <= 2; key++) {
            sendRecord(MONTH_SECONDS + 20, key, formatRow(key, 15, 2));
            sendRecord(MONTH_SECONDS + 20, key, formatRow(key, 12, 3));
        }
        sendProbe(MONTH_SECONDS + 30, 1, 3);
        sendProbe(MONTH_SECONDS + 30, 2, 2);
        audit.harness.setFullyReadTime((MONTH_SECONDS + 40) * 1000L);
        assertLookups(Map.of(UnverifiableReason.LATE_VERSION, 1L));
    }

    /** Inserts and deletes key 1, and advances both sources by {@link #MONTH_SECONDS}. */
    private void deleteRowAndPruneVersions() {
        start("");
        sendRecord(10, 1, formatRow(1, 10, 1));
        sendRecord(20, 1, null);
        // More events than a run of outliers, so that the stream time advances.
        for (int count = 0; count < 40; count++) {
            audit.sendRecord(createProbe(count % 2, MONTH_SECONDS, 1));
        }
        expectedPayloads.put("seen total " + MONTH_SECONDS + ":1", "{\"v\":null}");
        audit.harness.setFullyReadTime((MONTH_SECONDS + 10) * 1000L);
        audit.completeCheckpoint();
    }

    /** If {@code versionsAreLate}, each barrier inserts the new versions among those that it has applied. */
    @ParameterizedTest
    @CsvSource({"1, false", "2, false", "3, true", "4, true"})
    void lookupEqualsModel(long seed, boolean versionsAreLate) {
        Random random = new Random(seed);
        start("");
        audit.harness.setFullyReadTime(versionsAreLate ? 1_000_000 : 0);
        List<List<Change>> changesByKey = new ArrayList<>();
        for (int key = 0; key < 20; key++) {
            changesByKey.add(new ArrayList<>());
        }
        for (int second = 1; second <= 12; second++) {
            for (int key = 0; key < changesByKey.size(); key++) {
                boolean isDeletion = random.nextInt(3) == 0;
                Change change = isDeletion
                        ? new Change(second, second, null)
                        : new Change(second, 1 + random.nextInt(second + 2), second);
                changesByKey.get(key).add(change);
                sendRecord(second, key, isDeletion ? null : formatRow(key, change.second(), second));
            }
            audit.completeCheckpoint();
            if (second % 5 == 0) {
                audit.harness.restartFromLastSnapshot(1 + random.nextInt(2));
            }
        }
        for (int second = 1; second <= 15; second++) {
            for (int key = 0; key < changesByKey.size(); key++) {
                sendProbe(second, key, findValue(changesByKey.get(key), second));
            }
        }
        audit.harness.drainOutput();
        assertThat(audit.harness.readLatestPayloads()).containsExactlyInAnyOrderEntriesOf(expectedPayloads);
        assertThat(audit.runAudit().discrepancies()).isEmpty();
    }

    private static Integer findValue(List<Change> changes, int second) {
        List<Change> applying =
                changes.stream().filter(change -> change.second() <= second).toList();
        if (applying.isEmpty()) {
            return null;
        }
        Change newest = Collections.max(
                applying, Comparator.comparingInt(Change::second).thenComparingInt(Change::index));
        return (newest.value() == null ? applying.getLast() : newest).value();
    }

    private void start(String changelog) {
        audit = new InMemoryAudit(
                PipelineFile.parse(PIPELINE.replace("CHANGELOG", changelog), "pipeline.yaml", Map.of()), List.of(), 1);
    }

    private static String formatRow(int key, int second, int value) {
        return "{\"id\":%d,\"t\":%d,\"v\":%d}".formatted(key, second, value);
    }

    private void sendEnvelope(int kafkaSecond, int databaseSecond, String fields) {
        String json = "{%s,'source':{'lsn':%d,'ts_ms':%d}}".formatted(fields, ++logOffset, databaseSecond * 1000);
        sendRecord(kafkaSecond, 1, json.replace('\'', '"'));
    }

    private void sendRecord(int second, int key, String json) {
        audit.sendRecord(new TestRecord(new TopicPartition("items", 0), second * 1000L, "{\"id\":" + key + "}", json));
    }

    private static TestRecord createProbe(int partition, int second, int key) {
        String json = "{\"t\":%d,\"id\":%d}".formatted(second, key);
        return new TestRecord(new TopicPartition("probes", partition), second * 1000L, null, json);
    }

    private void sendProbe(int second, int key, Integer expectedValue) {
        audit.sendRecord(createProbe(0, second, key));
        expectedPayloads.put("seen total " + second + ":" + key, "{\"v\":" + expectedValue + "}");
    }

    private void assertLookups(Map<UnverifiableReason, Long> expectedUnverifiableCounts) {
        audit.harness.drainOutput();
        assertThat(audit.harness.readLatestPayloads()).containsExactlyInAnyOrderEntriesOf(expectedPayloads);
        AuditReport report = audit.runAudit();
        assertThat(report.discrepancies()).isEmpty();
        assertThat(report.unverifiableCounts()).isEqualTo(expectedUnverifiableCounts);
    }
}
