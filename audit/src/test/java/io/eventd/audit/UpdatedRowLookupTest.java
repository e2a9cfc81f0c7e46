package io.eventd.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.report.AuditReport;
import io.eventd.core.pipelinefile.PipelineFile;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** A row that is updated more often than its lookups wait is counted once at every checkpoint, and the audit agrees. */
class UpdatedRowLookupTest {
    private static final String PIPELINE = """
            name: updates
            sources:
              orders: {topics: o, key: id, time: {field: t, unit: s}}
              products: {topics: p, key: id, time: {out-of-order: 7s}}
              categories: {topics: c, key: id, time: {out-of-order: 12s}}
            streams:
              enriched:
                from: orders
                lookup: {product: {table: products, key: v}, category: {table: categories, key: id}}
            metrics:
              open: {from: enriched, values: {n: count(*), v: max(v)}}
            """;

    @Test
    void countsRowOnceWhenTimeIncreases() {
        assertCountedOnce(second -> second);
    }

    @Test
    void countsRowOnceWhenTimeDecreases() {
        assertCountedOnce(second -> second % 2 == 0 ? second : second - 8);
    }

    @Test
    void futureTimeDoesNotDelayLaterUpdatesIndefinitely() {
        assertCountedOnce(second -> second == 30 ? 4_000_000 : second);
    }

    private static void assertCountedOnce(IntUnaryOperator timeBySecond) {
        InMemoryAudit audit = new InMemoryAudit(
                PipelineFile.parse(PIPELINE, "pipeline.yaml", Map.of()), List.of(createOrder(1, 1)), 2);
        for (int second = 20; second <= 120; second++) {
            if (second % 3 == 0 && second <= 60) {
                audit.sendRecord(createOrder(second, timeBySecond.applyAsInt(second)));
            }
            if (second == 40) {
                audit.harness.restartFromLastSnapshot(3);
            }
            audit.harness.setFullyReadTime(second * 1000L);
            audit.harness.completeCheckpoint(_ -> false, _ -> true);
            assertThat(audit.harness.readLatestPayloads().get("open total global"))
                    .as("second %d", second)
                    .contains("\"n\":1,");
            if (second % 10 == 0) {
                AuditReport report = audit.runAudit();
                assertThat(report.passed()).as("%s", report).isTrue();
                assertThat(report.unverifiableCounts()).isEmpty();
            }
        }
        assertThat(audit.harness.readLatestPayloads()).containsValue("{\"n\":1,\"v\":60}");
    }

    private static TestRecord createOrder(int second, int time) {
        return new TestRecord(
                new TopicPartition("o", 0),
                second * 1000L,
                null,
                "{\"id\":1,\"v\":%d,\"t\":%d}".formatted(second, time));
    }
}
