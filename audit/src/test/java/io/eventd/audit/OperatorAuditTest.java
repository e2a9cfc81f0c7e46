package io.eventd.audit;

import static io.eventd.audit.OutputCopies.summarizeDiscrepancies;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.report.AuditReport;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.InputRetention;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.pipelinefile.PipelineFile;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The audit finds the wrong output of each keyed operator, and does not take what it cannot know for a difference. */
class OperatorAuditTest {
    private static final Pipeline PIPELINE = PipelineFile.parse("""
            name: shop
            sources:
              orders: {topics: [orders], time: {field: t, out-of-order: 1s, lateness: 1m}}
              payments: {topics: [payments], time: {field: t, out-of-order: 1s, lateness: 1m}}
              products: {topics: [products], key: [sku], time: {field: t, out-of-order: 0s}}
            streams:
              priced: {from: orders, lookup: {product: {table: products, key: [sku]}}}
              settled: {from: orders, join: {payment: {from: payments, match: id = payment.id, within: 10s}}}
              runs: {from: orders, sequence: {by: [user]}, fields: {failures: "streak(result = 'FAIL')"}}
            metrics:
              catalog: {from: products, by: [category], values: {n: count(*)}}
              revenue: {from: priced, values: {sum: sum(product.price)}}
              unpaid: {from: settled, where: payment is null, by: [id], values: {n: count(*)}}
              failures: {from: runs, values: {longest: max(failures)}}
              direct: {from: payments, values: {n: count(*)}}
            """, "shop.yaml", Map.of());

    private static final List<TestRecord> PRODUCTS = List.of(
            createRecord("products", 1, "'sku':'a','category':'toys','price':5"),
            createRecord("products", 2, "'sku':'b','category':'toys','price':'N/A'"),
            createRecord("products", 15, "'sku':'a','category':'games','price':7"));

    private final InMemoryAudit audit = new InMemoryAudit(PIPELINE, PRODUCTS, 2);

    @BeforeEach
    void runPipeline() {
        sendRecord("orders", 10, "'id':1,'sku':'a','user':'u','result':'FAIL'");
        sendRecord("orders", 20, "'id':2,'sku':'a','user':'u','result':'FAIL'");
        sendRecord("orders", 30, "'id':3,'sku':'b','user':'u','result':'OK'");
        sendRecord("payments", 20, "'id':1");
        audit.harness.drainOutput();
        // It corrects the timeout of order 2.
        sendRecord("payments", 25, "'id':2");
        audit.harness.drainOutput();
    }

    @Test
    void verifiesCorrectOutput() {
        AuditReport report = audit.runAudit();

        assertThat(report.discrepancies()).isEmpty();
        assertThat(report.unverifiableCounts()).isEmpty();
        assertThat(report.getVerifiedCount(CheckedOutput.RESULTS)).isEqualTo(7);
        assertThat(report.getVerifiedCount(CheckedOutput.DEAD_LETTERS)).isEqualTo(1);
    }

    /** The stages have read the original text, so their output is wrong for the input that the audit reads. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 | games     | toys      | RESULTS WRONG catalog, total, group toys
            0 | "price":5 | "price":6 | RESULTS WRONG revenue, total, group global
            6 | "id":1    | "id":9    | RESULTS MISSING unpaid, total, group 1
            5 | OK        | FAIL      | RESULTS WRONG failures, total, group global
            """)
    void findsWrongOutputOfEachOperator(int recordIndex, String original, String replacement, String discrepancy) {
        ConsumerRecord<byte[], byte[]> record = audit.records.get(recordIndex);
        String json = new String(record.value(), StandardCharsets.UTF_8).replace(original, replacement);
        audit.records.set(
                recordIndex,
                new TestRecord(new TopicPartition(record.topic(), 0), record.timestamp(), null, json)
                        .toConsumerRecord(record.offset()));

        assertThat(summarizeDiscrepancies(audit.runAudit())).contains(discrepancy);
    }

    @Test
    void findsGroupThatWasNotWithdrawn() {
        audit.removeResult(audit.findLastResult(result -> result.payload() == null));
        assertThat(summarizeDiscrepancies(audit.runAudit())).containsExactly("RESULTS EXTRA unpaid, total, group 2");
    }

    @Test
    void findsMissingRowDeadLetter() {
        audit.harness.output.deadLetters.clear();

        assertThat(summarizeDiscrepancies(audit.runAudit()))
                .containsExactly("DEAD_LETTERS MISSING a row of orders:0:2", "JOURNAL WRONG dead letters");
    }

    @Test
    void reportsResultsThatLateVersionCouldHaveChangedAsUnverifiable() {
        sendRecord("products", 18, "'sku':'a','category':'games','price':100");
        audit.harness.drainOutput();

        AuditReport report = audit.runAudit();

        assertThat(report.discrepancies()).isEmpty();
        assertThat(report.unverifiableCounts()).isEqualTo(Map.of(UnverifiableReason.LATE_VERSION, 1L));
    }

    @Test
    void verifiesWhatCompactedTableStillDetermines() {
        audit.records.removeFirst();
        audit.retention = new InputRetention(Map.of("products", CheckpointProgress.MAX_TIME), Set.of("products"));

        AuditReport report = audit.runAudit();

        assertThat(report.discrepancies()).isEmpty();
        assertThat(report.getVerifiedCount(CheckedOutput.RESULTS)).isEqualTo(6);
        // The revenue, which needs the deleted version, and the event counters.
        assertThat(report.unverifiableCounts()).isEqualTo(Map.of(UnverifiableReason.INPUT_DELETED, 2L));

        audit.records.remove(1);
        assertThat(summarizeDiscrepancies(audit.runAudit())).contains("RESULTS EXTRA catalog, total, group games");
    }

    private void sendRecord(String topic, long second, String fields) {
        audit.sendRecord(createRecord(topic, second, fields));
    }

    private static TestRecord createRecord(String topic, long second, String fields) {
        return TestRecord.ofEvent(topic, 0, second, fields);
    }
}
