package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.result.MetricRecord;
import io.eventd.engine.stage.OutputLimits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Backfills random pipelines while they read live input, restart and rescale. The model is a fresh run of the current pipeline,
 * which has read the same input at each checkpoint.
 */
class BackfillModelTest {
    private static final int CHECKPOINT_COUNT = 22;

    private final List<SentRecord> sentRecords = new ArrayList<>();
    private final Map<Long, Map<String, String>> expectedPayloadsByCheckpoint = new HashMap<>();
    private final Map<String, Long> lastWatermarks = new HashMap<>();
    private Random random;
    private RandomMetrics metrics;
    private StageTestHarness harness;
    private StageTestHarness model;
    private int checkedResultCount;
    private int second = 100;

    private record SentRecord(String topic, int partition, String key, String value, int second) {
        void sendTo(StageTestHarness receiver) {
            receiver.sendRecord(topic, partition, key, value, second * 1000L);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void publishesOnlyWhatFreshRunHasAndConvergesToIt(int seed) {
        runScenario(seed);
    }

    @Tag("slow")
    @RepeatedTest(9)
    void matchesFreshRunForMoreSeeds(RepetitionInfo repetition) {
        runScenario(2 + repetition.getCurrentRepetition());
    }

    private void runScenario(int seed) {
        random = new Random(seed);
        metrics = new RandomMetrics(random);
        OutputLimits limits = random.nextBoolean() ? StageTestHarness.DEFAULT_LIMITS : new OutputLimits(8, 1 << 20);
        harness = new StageTestHarness(metrics.createPipeline(), StageTestHarness.Parallelism.of(2), limits);
        model = new StageTestHarness(metrics.createPipeline(), 1);
        int firstBackfillIndex = 3 + random.nextInt(6);
        for (int index = 0; index < CHECKPOINT_COUNT; index++) {
            boolean startsBackfill =
                    index == firstBackfillIndex || (index > firstBackfillIndex && random.nextInt(8) == 0);
            if (startsBackfill) {
                startBackfill();
            } else if (index > 0 && random.nextInt(5) == 0) {
                harness.restartFromLastSnapshot(1 + random.nextInt(3));
            }
            for (int count = random.nextInt(4); count >= 0; count--) {
                sendRecords();
                harness.readBackfills(() -> random.nextInt(12));
            }
            completeCheckpoint();
        }
        harness.drainOutput();
        model.drainOutput();

        assertThat(harness.readLatestPayloads())
                .as("%s", metrics)
                .isEqualTo(model.readLatestPayloads())
                .isNotEmpty();
        assertThat(harness.output.deadLetters).isEmpty();
    }

    private void startBackfill() {
        int parallelism = 1 + random.nextInt(3);
        int kind = random.nextInt(8);
        switch (kind) {
            case 0 -> metrics.addMetric();
            case 1, 2 -> metrics.changeMetric(metrics.chooseMetric());
            case 3, 4, 5 -> metrics.changeFilter(metrics.chooseMetric());
            default -> {}
        }
        Pipeline pipeline = metrics.createPipeline();
        if (kind == 5) {
            harness.reprocessWithoutState(pipeline, parallelism);
        } else if (kind < 5) {
            harness.upgrade(pipeline, parallelism);
        } else {
            harness.startBackfill(parallelism, metrics.chooseMetric(), metrics.chooseMetric());
        }
        model = new StageTestHarness(pipeline, 1);
        sentRecords.forEach(record -> record.sendTo(model));
    }

    /** No record is late, but those of the streams may correct closed windows. A duplicate follows in the same partition. */
    private void sendRecords() {
        for (int count = 0; count < 6; count++) {
            second++;
            int productKey = random.nextInt(5);
            boolean deletes = random.nextInt(8) == 0;
            send(new SentRecord(
                    "products",
                    productKey % 2,
                    String.valueOf(productKey),
                    deletes ? null : formatEvent(second, productKey),
                    second));
            send(new SentRecord(
                    random.nextInt(3) == 0 ? "payments" : "orders",
                    random.nextInt(2),
                    null,
                    formatEvent(second - (random.nextInt(6) == 0 ? random.nextInt(15) : 0), random.nextInt(5)),
                    second));
        }
    }

    private String formatEvent(int eventSecond, int key) {
        return "{\"t\":%d,\"k\":%d,\"v\":%d,\"id\":%d}"
                .formatted(eventSecond, key, random.nextInt(10), sentRecords.size());
    }

    private void send(SentRecord record) {
        sentRecords.add(record);
        record.sendTo(harness);
        record.sendTo(model);
        SentRecord recent = sentRecords.get(Math.max(0, sentRecords.size() - 1 - random.nextInt(8)));
        if (recent.topic().equals("orders") && random.nextInt(4) == 0) {
            send(recent);
        }
    }

    private void completeCheckpoint() {
        int failingSubtask = random.nextInt(12);
        long checkpointId = harness.completeCheckpoint(false, subtask -> subtask != failingSubtask)
                .state()
                .checkpointId();
        model.completeCheckpoint();
        expectedPayloadsByCheckpoint.put(checkpointId, model.readLatestPayloads());
        if (failingSubtask < 3) {
            harness.restartFromLastSnapshot(1 + random.nextInt(3));
            completeCheckpoint();
            return;
        }
        assertNewResultsMatchModel();
        CheckpointProgress progress = harness.output.findLastProgress();
        // A trailing metric has no as-of time while its results may be incomplete, and neither has one that was
        // trailing.
        harness.job().definitions().epochs().stream()
                .flatMap(epoch -> epoch.findTrailingMetricNames().stream())
                .filter(name -> !progress.backfills().isEmpty()
                        && !progress.metricWatermarks().containsKey(name))
                .forEach(lastWatermarks::remove);
        lastWatermarks.forEach(
                (name, watermark) -> assertThat(progress.metricWatermarks().get(name))
                        .as("the watermark of %s in %s", name, metrics)
                        .isGreaterThanOrEqualTo(watermark));
        lastWatermarks.putAll(progress.metricWatermarks());
        assertOtherMetricsAreCurrent(progress);
    }

    /** A partial value differs from the model's, and a gap is a retraction of a result that the model has. */
    private void assertNewResultsMatchModel() {
        for (; checkedResultCount < harness.output.results.size(); checkedResultCount++) {
            MetricRecord result = harness.output.results.get(checkedResultCount);
            long checkpointId = Long.parseLong(
                    harness.output.resultHeaders.get(checkedResultCount).get(CommitMarker.CHECKPOINT_HEADER));
            assertThat(result.payload())
                    .as("%s of checkpoint %d in %s", result, checkpointId, metrics)
                    .isEqualTo(expectedPayloadsByCheckpoint
                            .get(checkpointId)
                            .get(StageTestHarness.formatResultName(result)));
        }
    }

    private void assertOtherMetricsAreCurrent(CheckpointProgress progress) {
        CheckpointProgress expected = model.output.findLastProgress();
        for (MetricVersion version : harness.job().epoch().metricVersions()) {
            String name = version.metric().name();
            if (version.backfill() == null && !progress.laggingMetrics().containsKey(name)) {
                assertThat(progress.metricWatermarks().get(name))
                        .as("the watermark of %s in %s", name, metrics)
                        .isEqualTo(expected.metricWatermarks().get(name));
                assertThat(progress.counters().recordsRead())
                        .isEqualTo(expected.counters().recordsRead());
            }
        }
    }
}
