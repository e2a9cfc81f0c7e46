package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.result.MetricRecord;
import org.junit.jupiter.api.Test;

class OutputOrderTest {
    @Test
    void emitsMetricWithFewestGroupsFirst() {
        StageTestHarness harness = new StageTestHarness(
                StageTestHarness.parsePipeline(
                        "",
                        "many: {by: [k], window: {size: 10s}, values: {n: count(*)}}",
                        "few: {by: [k % 5], window: {size: 10s}, values: {n: count(*)}}"),
                1);
        harness.completeCheckpoint();
        for (int key = 0; key < 1000; key++) {
            harness.sendEvent(0, "{\"t\":1,\"k\":" + key + "}");
        }
        harness.sendEvent(0, "{\"t\":16}");
        harness.sendEvent(1, "{\"t\":16}");
        harness.completeCheckpoint();

        assertThat(harness.output.results).hasSize(1005);
        assertThat(harness.output.results.subList(0, 5))
                .extracting(MetricRecord::metric)
                .containsOnly("few");
    }
}
