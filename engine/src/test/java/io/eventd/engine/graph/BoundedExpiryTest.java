package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.pipelinefile.PipelineFile;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** State that expires all at once, as it does at the end of a backfill, is deleted over several barriers. */
class BoundedExpiryTest {
    private static final int KEY_COUNT = 120_000;
    private static final String PIPELINE = """
            name: p
            sources:
              events: {topics: events, time: {field: t, unit: s, out-of-order: 0s, lateness: 5m}}
              table: {topics: table, key: id}
            streams:
              s: {from: events, STEPS}
            metrics:
              m: {from: s, window: 1s, values: {n: count(x)}}
              rows: {from: table, values: {n: count(*)}}
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            streams-1 | sequence: {by: id, expire: 1s}, fields: {x: row_number()}
            streams-1 | join: {x: {from: events, match: id = x.other, within: 1s}}
            streams-2 | lookup: {x: {table: table, key: id}}
            """)
    void spreadsExpiryOverBarriers(String stageUid, String steps) {
        StageTestHarness harness =
                new StageTestHarness(PipelineFile.parse(PIPELINE.replace("STEPS", steps), "p.yaml", Map.of()), 1);
        harness.setFullyReadTime(1_000_000);
        advanceTime(harness, 10, stageUid);
        // These events are corrections, and the later ones end the range of the others, so a join indexes those.
        for (int id = 0; id < KEY_COUNT; id++) {
            if (steps.startsWith("lookup")) {
                harness.sendRecord("table", 0, Integer.toString(id), null, 1000);
            } else {
                harness.sendEvent("events", 0, "{\"t\":" + (id % 20 == 0 ? 5 : 1) + ",\"id\":" + id + "}");
            }
        }
        long initialBytes = advanceTime(harness, 10, stageUid);
        long bytesAfterFirstBarrier = advanceTime(harness, 400, stageUid);
        advanceTime(harness, 400, stageUid);
        long finalBytes = advanceTime(harness, 400, stageUid);
        assertThat(finalBytes).isLessThan(initialBytes / 10);
        assertThat(bytesAfterFirstBarrier).isGreaterThan(2 * finalBytes + 500_000);
    }

    /** Completes a checkpoint at the stream time {@code second}, and returns the size of a stage's state. */
    private static long advanceTime(StageTestHarness harness, int second, String stageUid) {
        for (int partition = 0; partition < StageTestHarness.PARTITION_COUNT; partition++) {
            harness.sendEvent("events", partition, "{\"t\":" + second + "}");
        }
        return harness.completeCheckpoint().stores().get(stageUid + "/contents").countValueBytes();
    }
}
