package io.eventd.audit;

import static io.eventd.audit.OutputCopies.summarizeDiscrepancies;
import static io.eventd.audit.ReferenceModelRunner.T0;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.upgrade.BackfillRequest;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The audit accepts each phase of the engine's backfills, and finds each error that is put into them. */
class BackfillAuditTest {
    private static final String YAML = """
            name: shop
            sources:
              orders:
                topics: [orders]
                time: {field: t, out-of-order: 1s, lateness: 5s}
                dedupe: {fields: [id], within: 1m}
            streams:
              numbered: {sequence: {by: [user]}, fields: {number: row_number()}}
            metrics:
              minutes: {from: orders, by: [user], window: 1m, ttl: 3m, values: {n: count(*)}}
              totals: {from: orders, by: [user], values: {n: count(*)}}
              numbers: {from: numbered, by: [user], values: {sum: sum(number)}}
              untouched: {from: orders, values: {n: count(*)}}
            """;

    private final InMemoryAudit audit = new InMemoryAudit(parsePipeline(YAML), List.of(), 2);

    @BeforeEach
    void runPipeline() {
        sendOrder(10, "'id':1,'user':'a'");
        sendOrder(190, "'id':2,'user':'a'");
        sendOrder(191, "'id':2,'user':'a'");
        sendOrder(192, "'id':3,'user':'test','amount':'N/A'");
        sendOrder(300, "'id':4,'user':'a'");
        // It is late, until a backfill reads it.
        sendOrder(195, "'id':5,'user':'a'");
        audit.sendEvent("orders", 1, 300, "'id':6,'user':'b'");
        audit.completeCheckpoint();
    }

    @Test
    void verifiesEveryCheckpointOfBackfill() {
        excludeTestUser();
        Set<BackfillProgress.Phase> phases = new HashSet<>();
        for (int id = 100; id < 112; id++) {
            sendOrder(200 + id, "'id':" + id + ",'user':'a'");
            audit.harness.readBackfills(id % 2 * 2);
            audit.completeCheckpoint();
            listBackfills().forEach(backfill -> phases.add(backfill.phase()));
            assertThat(audit.runAudit().discrepancies()).isEmpty();
        }
        assertThat(phases).contains(BackfillProgress.Phase.READING, BackfillProgress.Phase.WITHDRAWING);
        assertThat(listBackfills()).isEmpty();
        assertThat(audit.runAudit().unverifiableCounts()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            minutes | 180 | "n":2    | "n":1
            totals  |     | "n":4    | "n":3
            totals  |     | "n":4    | "n":5
            numbers |     | "sum":10 | "sum":6
            """)
    void findsValueThatLacksLateEventOrCountsDuplicate(
            String metric, Long startSecond, String original, String replacement) {
        excludeTestUser();
        audit.harness.drainOutput();
        audit.editResult(findLastVersion(metric, "a", startSecond), original, replacement);
        assertThat(summarizeDiscrepancies(audit.runAudit()))
                .singleElement()
                .asString()
                .startsWith("RESULTS WRONG " + metric);
    }

    @ParameterizedTest
    @CsvSource({"minutes, a, 180, WRONG", "minutes, test, 180, EXTRA", "totals, b, , WRONG", "totals, test, , EXTRA"})
    void findsCoveredResultThatWasNeitherReplacedNorWithdrawn(
            String metric, String group, Long startSecond, String kind) {
        excludeTestUser();
        audit.harness.drainOutput();
        audit.removeResult(findLastVersion(metric, group, startSecond));
        assertThat(summarizeDiscrepancies(audit.runAudit()))
                .singleElement()
                .asString()
                .startsWith("RESULTS " + kind + " " + metric);
    }

    @Test
    void findsWithdrawalOfUncoveredWindow() {
        excludeTestUser();
        audit.harness.drainOutput();
        audit.appendResult(new MetricRecord("minutes", "user", "a", T0, T0 + 60_000, true, 2, 0, null));
        assertThat(summarizeDiscrepancies(audit.runAudit()))
                .map(text -> text.split(",", 2)[0])
                .containsExactly("RESULTS MISSING minutes", "RESULTS EXTRA minutes");
    }

    @ParameterizedTest
    @CsvSource({"0,", "1, '{\"n\":1}'"})
    void findsWithdrawalOrPartialValueWhileReading(long eventCount, String payload) {
        excludeTestUser();
        audit.completeCheckpoint();
        audit.appendResult(new MetricRecord("totals", "user", "a", null, null, false, 2, eventCount, payload));
        assertThat(summarizeDiscrepancies(audit.runAudit())).contains("RESULTS PREMATURE totals, total, group a");
    }

    @Test
    void verifiesOldGenerationWhileReading() {
        excludeTestUser();
        sendOrder(301, "'id':7,'user':'a'");
        audit.completeCheckpoint();
        assertThat(audit.runAudit().unverifiableCounts()).isEmpty();
        audit.editResult(findLastVersion("totals", "a", null), "\"n\":3", "\"n\":4");
        assertThat(summarizeDiscrepancies(audit.runAudit())).containsExactly("RESULTS WRONG totals, total, group a");
    }

    @Test
    void findsMissingOrDuplicatedDeadLetterOfNewDefinition() {
        audit.upgradePipeline(parsePipeline(YAML + "  revenue: {from: orders, values: {sum: sum(amount)}}"), 1);
        audit.harness.drainOutput();
        assertThat(audit.runAudit().discrepancies()).isEmpty();

        List<DeadLetter> deadLetters = audit.harness.output.deadLetters;
        deadLetters.add(deadLetters.getLast());
        assertThat(summarizeDiscrepancies(audit.runAudit())).containsExactly("DEAD_LETTERS DUPLICATED orders:0:3");
        deadLetters.removeIf(deadLetter -> deadLetter.backfillId() != null);
        assertThat(summarizeDiscrepancies(audit.runAudit())).containsExactly("DEAD_LETTERS MISSING orders:0:3");
    }

    @Test
    void expectsRepairOnlyInMetricsThatWereBackfilledAfterIt() {
        audit.storeRepair(3, TestRecord.ofEvent("orders", 0, 192, "'id':3,'user':'b'"));
        audit.startBackfill(new BackfillRequest(List.of("totals"), null, BackfillRequest.OnMissingInput.FAIL), 2);
        audit.harness.drainOutput();
        assertThat(audit.runAudit().discrepancies()).isEmpty();

        audit.editResult(findLastVersion("totals", "b", null), "\"n\":2", "\"n\":1");
        assertThat(summarizeDiscrepancies(audit.runAudit())).containsExactly("RESULTS WRONG totals, total, group b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void expectsOneOfRepairedEventAndItsLiveCopy(boolean copyArrivesWhileReading) {
        audit.sendRecord(new TestRecord(new TopicPartition("orders", 0), T0 + 300_000, null, "malformed"));
        audit.completeCheckpoint();
        audit.storeRepair(6, TestRecord.ofEvent("orders", 0, 300, "'id':7,'user':'c'"));
        audit.startBackfill(
                new BackfillRequest(List.of("totals", "numbers"), null, BackfillRequest.OnMissingInput.FAIL), 2);
        if (!copyArrivesWhileReading) {
            audit.harness.drainOutput();
        }
        sendOrder(300, "'id':7,'user':'c'");
        audit.completeCheckpoint();
        audit.harness.drainOutput();

        assertThat(audit.harness.readLatestPayloads()).containsEntry("numbers total c", "{\"sum\":1}");
        assertThat(audit.runAudit().discrepancies()).isEmpty();
        audit.editResult(findLastVersion("totals", "c", null), "\"n\":1", "\"n\":2");
        assertThat(summarizeDiscrepancies(audit.runAudit())).containsExactly("RESULTS WRONG totals, total, group c");
    }

    private void excludeTestUser() {
        audit.upgradePipeline(parsePipeline(YAML.replace(", by: [user],", ", where: user <> 'test', by: [user],")), 3);
    }

    private List<BackfillProgress> listBackfills() {
        return audit.harness.output.progressByCheckpoint.lastEntry().getValue().backfills();
    }

    /** @param startSecond null for a running total */
    private int findLastVersion(String metric, String group, Long startSecond) {
        return audit.findLastResult(result -> result.metric().equals(metric)
                && result.dimensionValue().equals(group)
                && (startSecond == null || result.windowStart() == T0 + startSecond * 1000));
    }

    private void sendOrder(long second, String fields) {
        audit.sendEvent("orders", 0, second, fields);
    }

    private static Pipeline parsePipeline(String yaml) {
        return PipelineFile.parse(yaml, "shop.yaml", Map.of());
    }
}
