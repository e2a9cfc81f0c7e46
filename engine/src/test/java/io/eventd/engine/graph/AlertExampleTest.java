package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.MetricRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs the manual's alert for unpaid orders. */
class AlertExampleTest {
    private static final long ORDER_TIME = Instant.parse("2024-03-01T10:00:00Z").toEpochMilli();

    /** Just after the join's 15 minutes, the window's 10 seconds, and the default out-of-order of 10 seconds. */
    private static final long ALERT_DELAY_SECONDS = 921;

    private StageTestHarness harness;
    private long currentSecond;

    @BeforeEach
    void sendUnpaidOrder() throws IOException {
        String yaml = Files.readString(Path.of("..", "docs", "alerts.md")).split("```(yaml)?", -1)[1];
        harness = new StageTestHarness(
                PipelineFile.parse(yaml, "alerts.md", Map.of("HOOK_URL", "http://127.0.0.1/hook")), 1);
        sendEvent("orders", 0, 0, "'id':'o-2','total':25.5");
        advanceTime(ALERT_DELAY_SECONDS);
    }

    @Test
    void publishesAlertOnceAndRetractsItForDelayedPayment() {
        assertThat(harness.output.results).map(MetricRecord::payload).containsExactly("{\"due\":25.5}");

        advanceTime(3000);
        sendEvent("payments", 0, 60, "'orderId':'o-2'");
        harness.completeCheckpoint();

        assertThat(harness.output.results).map(MetricRecord::payload).containsExactly("{\"due\":25.5}", null);
    }

    /** A webhook omits the closed windows that end by the history's end. */
    @Test
    void backfillsAlertAsHistory() {
        harness.startBackfill(1);
        harness.drainOutput();
        long historyEnd = harness.job()
                .definitions()
                .currentEpoch()
                .currentMetricVersions()
                .getFirst()
                .backfillScope()
                .historyEnd();

        assertThat(harness.output.results)
                .filteredOn(result -> result.generation() == 2)
                .singleElement()
                .matches(result -> result.closed() && result.windowEnd() <= historyEnd);
    }

    @Test
    void deletesStateOfAlertAfterLateness() {
        assertThat(harness.countTables()).isPositive();

        advanceTime(2 * 3600);
        harness.completeCheckpoint();

        assertThat(harness.countTables()).isZero();
    }

    /** Sends paid orders to each partition, in steps that make none an outlier, and completes a checkpoint. */
    private void advanceTime(long endSecond) {
        while (currentSecond < endSecond) {
            currentSecond = Math.min(endSecond, currentSecond + 300);
            for (int partition = 0; partition < StageTestHarness.PARTITION_COUNT; partition++) {
                sendEvent("orders", partition, currentSecond, "'id':'paid','total':1");
                sendEvent("payments", partition, currentSecond, "'orderId':'paid'");
            }
        }
        harness.completeCheckpoint();
    }

    private void sendEvent(String topic, int partition, long second, String fields) {
        long time = ORDER_TIME + second * 1000;
        String json = "{'%s':%d,%s}".formatted(topic.equals("orders") ? "createdAt" : "paidAt", time, fields);
        harness.sendRecord(topic, partition, null, json.replace('\'', '"'), time);
    }
}
