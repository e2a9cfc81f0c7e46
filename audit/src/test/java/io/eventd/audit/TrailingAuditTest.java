package io.eventd.audit;

import static io.eventd.audit.OutputCopies.summarizeDiscrepancies;
import static io.eventd.audit.ReferenceModelRunner.T0;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.report.AuditReport;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.MetricRecord;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The audit accepts the engine's trailing windows, and finds each error that is put into them. */
class TrailingAuditTest {
    private static final Pipeline PIPELINE = PipelineFile.parse("""
            name: fraud
            sources:
              payments: {topics: [payments], time: {field: t, out-of-order: 1s, lateness: 5m}}
            streams:
              repeats: {sequence: {by: [card]}, fields: {previous: lag(amount)}}
            metrics:
              cards:
                from: payments
                by: [card]
                window: {last: 60s, step: 10s}
                values: {spent: sum(amount), n20s: count(*) over (last 20s)}
              frequent: {from: payments, by: [card], window: {last: 60s}, values: {n: count(*)}, having: n > 1}
              largest: {from: payments, by: [card], window: {last: 60s}, values: {spent: sum(amount)}, top: {n: 1, by: spent}}
              derived: {from: repeats, by: [card], window: {last: 60s}, values: {previous: sum(previous)}}
            """, "fraud.yaml", Map.of());

    private final InMemoryAudit audit = new InMemoryAudit(PIPELINE, List.of(), 2);

    @BeforeEach
    void runPipeline() {
        sendPayment(10, "a", 1);
        sendPayment(12, "b", 2);
        sendPayment(14, "b", 4);
        advanceTo(15);
        sendPayment(50, "a", 8);
        sendPayment(58, "a", 16);
        advanceTo(60);
        // It corrects the sequence, which retracts a row.
        sendPayment(55, "a", 32);
        advanceTo(62);
        advanceTo(100);
    }

    @Test
    void verifiesCorrectOutput() {
        AuditReport report = audit.runAudit();
        assertThat(report.discrepancies()).isEmpty();
        assertThat(report.unverifiableCounts()).isEmpty();
        assertThat(report.getVerifiedCount(CheckedOutput.RESULTS)).isGreaterThanOrEqualTo(6);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cards   | a      | "spent":56    | "spent":57    | RESULTS WRONG cards, current, group a
            cards   | a      | "n20s":0      | "n20s":3      | RESULTS WRONG cards, current, group a
            cards   | a      | "events":3    | "events":4    | RESULTS WRONG cards, current, group a
            cards   | a      | "closed":false| "closed":true | RESULTS WRONG cards, current, group a
            largest | global | "spent":56    | "spent":99 | RESULTS WRONG largest, current, group global
            derived | a      | "previous":41 | "previous":7  | RESULTS WRONG derived, current, group a
            """)
    void findsWrongLastVersion(String metric, String group, String original, String replacement, String discrepancy) {
        audit.editResult(findLastVersion(metric, group), original, replacement);
        assertThat(summarizeDiscrepancies(audit.runAudit())).containsExactly(discrepancy);
    }

    /** The value would be right at that time, had its checkpoint read the payment of 32. */
    @Test
    void findsEarlierVersionThatDoesNotMatchItsCheckpoint() {
        int index = audit.findLastResult(result -> result.metric().equals("cards")
                && String.valueOf(result.payload()).contains("\"spent\":25"));
        audit.editResult(index, "\"spent\":25,\"n20s\":2", "\"spent\":57,\"n20s\":4");
        assertThat(summarizeDiscrepancies(audit.runAudit())).containsExactly("RESULTS WRONG cards, current, group a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cards    | a | RESULTS WRONG cards, current, group a
            cards    | b | RESULTS EXTRA cards, current, group b
            frequent | b | RESULTS EXTRA frequent, current, group b
            derived  | b | RESULTS EXTRA derived, current, group b
            """)
    void findsMissingUpdateOrWithdrawal(String metric, String group, String discrepancy) {
        audit.removeResult(findLastVersion(metric, group));
        assertThat(summarizeDiscrepancies(audit.runAudit())).containsExactly(discrepancy);
    }

    @Test
    void findsGroupThatWasNeverPublished() {
        sendPayment(100, "c", 1);
        audit.completeCheckpoint();
        audit.removeResult(findLastVersion("cards", "c"));
        assertThat(summarizeDiscrepancies(audit.runAudit())).containsExactly("RESULTS MISSING cards, current, group c");
    }

    @Test
    void findsGroupThatFailsHaving() {
        sendPayment(100, "c", 1);
        audit.completeCheckpoint();
        audit.appendResult(new MetricRecord("frequent", "card", "c", null, T0 + 100_000, false, 1, 1, "{\"n\":1}"));
        assertThat(summarizeDiscrepancies(audit.runAudit()))
                .containsExactly("RESULTS EXTRA frequent, current, group c");
    }

    @Test
    void findsVersionThatDoesNotRise() {
        audit.appendResult(
                new MetricRecord("derived", "card", "a", null, T0 + 15_000, false, 1, 99, "{\"previous\":0}"));
        assertThat(summarizeDiscrepancies(audit.runAudit())).contains("RESULTS OUT_OF_ORDER derived, current, group a");
    }

    /** The earlier versions of a derived stream are not recounted, so only their checkpoint shows this error. */
    @Test
    void findsTwoVersionsInOneCheckpoint() {
        for (String payload : List.of("{\"previous\":0}", "{\"previous\":41}")) {
            audit.appendResult(new MetricRecord(
                    "derived", "card", "a", null, T0 + 100_000, false, 1, 99 + payload.length(), payload));
        }

        assertThat(summarizeDiscrepancies(audit.runAudit())).contains("RESULTS WRONG derived, current, group a");
    }

    @Test
    void acceptsRemovedAndChangedMetrics() {
        audit.upgradePipeline(PipelineFile.parse("""
                        name: fraud
                        sources:
                          payments: {topics: [payments], time: {field: t, out-of-order: 1s, lateness: 5m}}
                        metrics:
                          cards: {by: [card], window: {last: 30s}, values: {n: count(*)}}
                          frequent: {by: [card], values: {n: count(*)}}
                        """, "fraud.yaml", Map.of()), 1);
        audit.harness.drainOutput();

        assertThat(audit.runAudit().discrepancies()).isEmpty();
    }

    @Test
    void findsTimeThatLagsBehindInput() {
        NavigableMap<Long, CheckpointProgress> checkpoints = audit.harness.output.progressByCheckpoint;
        checkpoints.put(
                checkpoints.lastKey(),
                checkpoints
                        .lastEntry()
                        .getValue()
                        .withLaggingMetrics(Map.of("cards", T0 + 62_000), Set.of())
                        .withLaggingMetrics(Map.of(), Set.of()));
        assertThat(summarizeDiscrepancies(audit.runAudit())).contains("JOURNAL WRONG as-of time of cards");
    }

    private int findLastVersion(String metric, String group) {
        return audit.findLastResult(result ->
                result.metric().equals(metric) && result.dimensionValue().equals(group));
    }

    private void sendPayment(long second, String card, int amount) {
        audit.sendEvent("payments", 0, second, "'card':'%s','amount':%d".formatted(card, amount));
    }

    /** Completes a checkpoint at which both partitions have the stream time {@code second}. */
    private void advanceTo(long second) {
        audit.sendEvent("payments", 0, second, "'card':'clock','amount':0");
        audit.sendEvent("payments", 1, second, "'card':'clock','amount':0");
        audit.completeCheckpoint();
    }
}
