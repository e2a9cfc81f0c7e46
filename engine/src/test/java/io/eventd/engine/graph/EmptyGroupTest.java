package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.upgrade.UpgradePlan;
import io.eventd.core.upgrade.UpgradePlanner;
import io.eventd.engine.stage.OutputLimits;
import io.eventd.engine.state.InMemoryKeyValueStore;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Groups and windows over a table leave no state once they have no rows, and their versions still rise. */
class EmptyGroupTest {
    private StageTestHarness harness;
    private long timestamp;

    static Stream<String> metrics() {
        return Stream.of(
                "by: g, values: {v: sum(v)}",
                "by: g, values: {v: max(v)}",
                "by: g, window: 10s, values: {v: sum(v)}",
                "by: g, window: {size: 20s, slide: 10s}, emit: live, values: {v: sum(v)}",
                "by: [g, v], values: {n: sum(v)}, top: {n: 2, by: n, per: g}",
                "by: [g, v], window: 10s, emit: live, values: {n: max(v)}, top: {n: 2, by: n, per: g}");
    }

    @ParameterizedTest
    @MethodSource("metrics")
    void stateDoesNotGrowWithGroupsThatHaveBecomeEmpty(String metric) {
        start(metric);
        long initialBytes = 0;
        for (int round = 0; round < 6; round++) {
            for (int id = 0; id < 600; id++) {
                sendRow(id, 1000 * round + id, 1, 100 * round + id % 100);
            }
            // This row is deleted before its window is emitted.
            sendRow(-1, -1, 1, 100 * round + 150);
            deleteRow(-1);
            harness.completeCheckpoint();
            for (int id = 0; id < 600; id++) {
                deleteRow(id);
            }
            harness.drainOutput();
            harness.completeCheckpoint();
            initialBytes = round == 1 ? countStoredBytes() : initialBytes;
        }
        assertThat(harness.readLatestPayloads()).isEmpty();
        assertThat(countStoredBytes()).isLessThan(initialBytes + 2000);
    }

    /** {@link StageTestHarness#readLatestPayloads} fails if a version does not rise. */
    @ParameterizedTest
    @MethodSource("metrics")
    void groupsThatReturnEqualThoseOfTheCurrentRows(String metric) {
        start(metric);
        Random random = new Random(metric.hashCode());
        Map<Integer, int[]> rows = new TreeMap<>();
        for (int round = 0; round < 40; round++) {
            for (int count = random.nextInt(8); count > 0; count--) {
                int id = random.nextInt(8);
                int[] row = {random.nextInt(3), random.nextInt(3), random.nextInt(20 + 2 * round)};
                rows.put(id, row);
                sendRow(id, row[0], row[1], row[2]);
                int deletedId = random.nextInt(16);
                rows.remove(deletedId);
                deleteRow(deletedId);
            }
            harness.completeCheckpoint();
            if (random.nextInt(10) == 0) {
                harness.restartFromLastSnapshot(1 + random.nextInt(2));
            }
        }
        harness.drainOutput();
        Map<String, String> payloads = harness.readLatestPayloads();

        start(metric);
        rows.forEach((id, row) -> sendRow(id, row[0], row[1], row[2]));
        harness.drainOutput();
        assertThat(payloads).isNotEmpty().isEqualTo(harness.readLatestPayloads());
    }

    /** The rollback emits the deferred deletions, and its first barrier has no budget left for most key groups. */
    @Test
    void removesGroupsThatRollbackEmptiesBeforeRestore() {
        start("by: g, window: 10s, emit: live, values: {v: sum(v)}");
        harness.drainOutput();
        IntStream.range(0, 600).forEach(id -> sendRow(id, id, 1, 5));
        harness.drainOutput();
        harness.outputLimits = new OutputLimits(1, StageTestHarness.DEFAULT_LIMITS.maxTransactionBytes());
        harness.restartFromLastSnapshot(1);
        IntStream.range(0, 600).forEach(this::deleteRow);
        StageTestHarness.Snapshot savepoint = harness.completeCheckpoint();

        Pipeline pipeline = harness.job().pipeline();
        UpgradePlan rollback = UpgradePlanner.planRollback(
                pipeline, savepoint.state(), harness.getCommittedDefinitions(), harness.createPlanningContext());
        harness.start(pipeline, rollback.approve(false), savepoint, 1);
        IntStream.range(600, 610).forEach(id -> sendRow(id, id, 1, 5));
        harness.completeCheckpoint();
        harness.outputLimits = StageTestHarness.DEFAULT_LIMITS;
        harness.restartFromLastSnapshot(1);
        IntStream.range(600, 610).forEach(this::deleteRow);
        harness.drainOutput();

        assertThat(harness.readLatestPayloads()).isEmpty();
        // Each key group keeps only the table of its event count offset.
        assertThat(harness.countTables()).isEqualTo(CommitMarker.KEY_GROUP_COUNT);
    }

    private void start(String metric) {
        String yaml =
                "name: p\nsource: {topics: in, key: id, time: {field: t, unit: s}}\nmetrics: {m: {" + metric + "}}";
        harness = new StageTestHarness(PipelineFile.parse(yaml, "p.yaml", Map.of()), 1);
        timestamp = 1_000_000;
    }

    private void sendRow(int id, int group, int value, int second) {
        String json = "{\"id\":%d,\"g\":%d,\"v\":%d,\"t\":%d}".formatted(id, group, value, second);
        harness.sendRecord("in", id & 1, null, json, ++timestamp);
    }

    private void deleteRow(int id) {
        harness.sendRecord("in", id & 1, Integer.toString(id), null, ++timestamp);
    }

    private long countStoredBytes() {
        return Stream.of("windows/catalog", "windows/contents", "outbox/catalog", "outbox/contents")
                .map(harness.lastSnapshot.stores()::get)
                .mapToLong(InMemoryKeyValueStore::countValueBytes)
                .sum();
    }
}
