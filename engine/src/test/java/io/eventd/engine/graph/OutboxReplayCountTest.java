package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.journal.CommitMarker;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OutboxReplayCountTest {
    private final StageTestHarness harness =
            new StageTestHarness(StageTestHarness.parsePipeline("", "m: {by: [k], values: {n: count(*)}}"), 2);

    @Test
    void countsEachLostTransactionOnceAcrossRescaling() {
        sendToEverySubtask();
        harness.completeCheckpoint();
        restartAndCheckpoint(2);
        assertThat(getReplayCount()).as("nothing was lost").isZero();

        sendToEverySubtask();
        harness.completeCheckpoint(false, subtask -> false);
        restartAndCheckpoint(2);
        assertThat(getReplayCount()).isEqualTo(2);

        for (int parallelism : new int[] {3, 1, 4}) {
            restartAndCheckpoint(parallelism);
            assertThat(getReplayCount()).isEqualTo(2);
        }
    }

    private void sendToEverySubtask() {
        IntStream.range(0, 50).forEach(key -> harness.sendEvent(0, "{\"t\":1,\"k\":" + key + "}"));
    }

    private void restartAndCheckpoint(int parallelism) {
        harness.restartFromLastSnapshot(parallelism);
        harness.completeCheckpoint();
    }

    private long getReplayCount() {
        return CommitMarker.sumOutboxReplayCounts(
                IntStream.range(0, CommitMarker.KEY_GROUP_COUNT), harness.output::findLastMarker);
    }
}
