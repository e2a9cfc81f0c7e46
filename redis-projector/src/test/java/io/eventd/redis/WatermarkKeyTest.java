package io.eventd.redis;

import static io.eventd.redis.ProjectorFixture.MINUTE;
import static io.eventd.redis.ProjectorFixture.T0;
import static io.eventd.redis.ProjectorFixture.createResult;
import static io.eventd.testing.Waits.createWait;
import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.RetentionPolicy;
import io.eventd.core.upgrade.CommittedDefinitions;
import io.eventd.core.upgrade.RetainedInput;
import io.eventd.core.upgrade.UpgradePlanner;
import io.eventd.redis.client.ResultReader;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WatermarkKeyTest {

    @Test
    void advancesMonotonicallyOnceCheckpointIsCommittedAndApplied() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            ResultReader reader = fixture.openReader();
            fixture.writeJournal(createProgress(1, T0), new CommitMarker(1, 1, 0, 119));
            fixture.startProjector();
            awaitWatermark(reader, T0);

            fixture.writeJournal(createProgress(2, T0 + MINUTE), new CommitMarker(2, 2, 0, 59));
            assertWatermarkStays(reader, OptionalLong.of(T0));

            // An earlier open transaction in the partition hides the result from the projector.
            MetricRecord blockedResult = createResult("m", 0, "alice", 1);
            var blocker = fixture.createTransactionalProducer();
            blocker.beginTransaction();
            blocker.send(fixture.toProducerRecord(blockedResult, System.currentTimeMillis()))
                    .get();
            fixture.send(blockedResult);
            fixture.writeJournal(new CommitMarker(3, 2, 60, 119));
            assertWatermarkStays(reader, OptionalLong.of(T0));

            fixture.redis().flushall();
            assertWatermarkStays(reader, OptionalLong.empty());

            blocker.abortTransaction();
            awaitWatermark(reader, T0 + MINUTE);
            assertThat(fixture.readStoredValue(blockedResult)).isNotNull();

            fixture.writeJournal(createProgress(3, T0), new CommitMarker(4, 3, 0, 119));
            fixture.startProjector();
            assertWatermarkStays(reader, OptionalLong.of(T0 + MINUTE));
        }
    }

    @Test
    void reportsEvictionUntilRedisIsRebuilt() throws Exception {
        try (ProjectorFixture fixture =
                        new ProjectorFixture(ProjectorFixture.METRICS, "--maxmemory-policy", "volatile-random");
                LogCapture log = new LogCapture()) {
            ResultReader reader = fixture.openReader();
            MetricRecord[] records = IntStream.range(0, 200)
                    .mapToObj(i -> createResult("m", 0, "u" + i, 1))
                    .toArray(MetricRecord[]::new);
            fixture.send(records);
            fixture.writeJournal(createProgress(1, T0), new CommitMarker(1, 1, 0, 119));
            fixture.startProjector();
            awaitWatermark(reader, T0);

            fixture.redis().configSet("maxmemory", "1");
            waitUntil(() -> fixture.readStoredValue(records[0]) == null);
            fixture.redis().configSet("maxmemory", "0");
            waitUntil(() -> reader.readEvictionError().isPresent());
            assertThat(log.text()).contains("Redis has evicted keys");
            assertWatermarkStays(reader, OptionalLong.empty());

            fixture.redis().del(fixture.keys.offsetsKey());
            awaitWatermark(reader, T0);
            assertThat(records)
                    .allSatisfy(record ->
                            assertThat(fixture.readStoredValue(record)).isNotNull());
            assertThat(reader.readEvictionError()).isEmpty();
        }
    }

    @Test
    void neverCoversWindowsThatAreRetractedBeforeTheirReplacement() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            ResultReader reader = fixture.openReader();
            MetricRecord result = createResult("m", 5, "alice", 1);
            RetentionPolicy policy =
                    RetentionPolicy.of(fixture.pipeline.metrics().getFirst());
            fixture.sendWithHeaders(1, policy, false, result);
            fixture.writeJournal(createProgress(1, T0 + 9 * MINUTE), new CommitMarker(1, 1, 0, 119));
            fixture.startProjector();
            fixture.startProjector();
            awaitWatermark(reader, T0 + 9 * MINUTE);

            // The journal does not show the reprocessing yet, so both projectors still offer the old watermark.
            fixture.sendWithHeaders(1002, policy, false, ProjectorFixture.toRetraction(createRecomputed(result, 0)));
            waitUntil(() -> fixture.readStoredValue(result) == null);
            assertThat(reader.readWatermark()).isEmpty();
            assertThat(reader.readWatermark("m")).isEmpty();
            assertWatermarkStays(reader, OptionalLong.empty());

            fixture.writeJournal(createProgress(1002, T0 + MINUTE), new CommitMarker(2, 1002, 0, 119));
            awaitWatermark(reader, T0 + MINUTE);

            // A retraction by `having` is a final result.
            MetricRecord recomputed = createRecomputed(result, 1);
            fixture.sendWithHeaders(1003, policy, false, recomputed);
            fixture.awaitStored(recomputed);
            fixture.sendWithHeaders(1004, policy, true, ProjectorFixture.toRetraction(createRecomputed(result, 2)));
            waitUntil(() -> fixture.readStoredValue(result) == null);
            assertThat(reader.readWatermark()).hasValue(T0 + MINUTE);

            // This reprocessing of eventd 0.1 retracts nothing, so only the journal shows it.
            DefinitionHistory initial = DefinitionHistory.createInitial(fixture.pipeline);
            DefinitionEpoch epoch = DefinitionEpoch.createWithoutState(
                    2005, List.of(), fixture.pipeline, initial.currentEpoch().metricVersions(), List.of());
            fixture.writeJournal(
                    new DefinitionHistory(2004, initial.generations(), List.of(epoch), Map.of(), false),
                    createProgress(2005, T0),
                    new CommitMarker(3, 2005, 0, 119));
            awaitWatermark(reader, T0);
        }
    }

    @Test
    void backfillKeepsWatermarkAndLatestKey() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            ResultReader reader = fixture.openReader();
            MetricRecord kept = createResult("m", 5, "alice", 1);
            MetricRecord leftover = createResult("m", 5, "zoe", 1);
            RetentionPolicy policy =
                    RetentionPolicy.of(fixture.pipeline.metrics().getFirst());
            fixture.sendWithHeaders(1, policy, false, kept, leftover);
            fixture.writeJournal(createProgress(1, T0 + 9 * MINUTE), new CommitMarker(1, 1, 0, 119));
            fixture.startProjector();
            awaitWatermark(reader, T0 + 9 * MINUTE);

            CommittedDefinitions committed =
                    new CommittedDefinitions(DefinitionHistory.createInitial(fixture.pipeline), 1, null);
            fixture.writeJournal(UpgradePlanner.planReprocessWithoutState(
                            fixture.pipeline, committed, RetainedInput.ofCompleteLogs(List.of()), Instant.now())
                    .approve(true));
            MetricRecord replacement = createRecomputed(kept, 2);
            fixture.sendWithHeaders(1002, policy, false, replacement);
            fixture.sendWithHeaders(1003, policy, true, ProjectorFixture.toRetraction(createRecomputed(leftover, 0)));
            fixture.awaitStored(replacement);
            waitUntil(() -> fixture.readStoredValue(leftover) == null);

            assertThat(fixture.redis().get(fixture.keys.latestKey("m"))).isEqualTo(replacement.payload());
            assertWatermarkStays(reader, OptionalLong.of(T0 + 9 * MINUTE));
        }
    }

    @Test
    void isWithheldWhileInfoIsDenied() throws Exception {
        try (ProjectorFixture fixture =
                new ProjectorFixture(ProjectorFixture.METRICS, "--maxmemory-policy", "volatile-random")) {
            ResultReader reader = fixture.openReader();
            MetricRecord result = createResult("m", 0, "alice", 1);
            fixture.redis().aclSetuser("default", new AclSetuserArgs().removeCommand(CommandType.INFO));
            fixture.redis().set(fixture.keys.watermarkKey(), Long.toString(T0));
            fixture.send(result);
            fixture.writeJournal(createProgress(1, T0 + MINUTE), new CommitMarker(1, 1, 0, 119));
            fixture.startProjector();
            fixture.awaitStored(result);
            waitUntilAsserted(() -> assertThat(reader.readStatusReport()
                            .map(report -> report.status().redis().error()))
                    .get()
                    .asString()
                    .contains("closed-through is withheld", "+info"));
            assertThat(reader.findProjectionError(true)).get().asString().contains("+info");
            assertWatermarkStays(reader, OptionalLong.empty());

            // An eviction during that time is reported once INFO is permitted.
            fixture.redis().configSet("maxmemory", "1");
            waitUntil(() -> fixture.readStoredValue(result) == null);
            fixture.redis().configSet("maxmemory", "0");
            fixture.redis().aclSetuser("default", new AclSetuserArgs().addCommand(CommandType.INFO));
            waitUntil(() -> reader.readEvictionError().isPresent());
            assertThat(reader.readWatermark()).isEmpty();

            fixture.redis().del(fixture.keys.offsetsKey());
            awaitWatermark(reader, T0 + MINUTE);
        }
    }

    @Test
    void publishesWatermarkOfMetricWhileAnotherHasNone() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            ResultReader reader = fixture.openReader();
            fixture.writeJournal(
                    new CheckpointProgress(
                            1,
                            0,
                            List.of(),
                            CheckpointProgress.MIN_TIME,
                            Map.of("m", T0),
                            List.of(),
                            EventCounters.ZERO,
                            Map.of(),
                            List.of()),
                    new CommitMarker(1, 1, 0, 119));
            fixture.startProjector();

            waitUntilAsserted(() -> assertThat(reader.readWatermark("m")).hasValue(T0));
            assertThat(reader.readWatermark("other")).isEmpty();
            assertThat(reader.readWatermark()).isEmpty();
        }
    }

    /** Returns a version of {@code result} in the next generation. */
    private static MetricRecord createRecomputed(MetricRecord result, long events) {
        return new MetricRecord(
                result.metric(),
                result.dimension(),
                result.dimensionValue(),
                result.windowStart(),
                result.windowEnd(),
                true,
                result.generation() + 1,
                events,
                ProjectorFixture.createPayload(events));
    }

    private static void awaitWatermark(ResultReader reader, long time) {
        waitUntilAsserted(() -> assertThat(reader.readWatermark()).hasValue(time));
    }

    private static void assertWatermarkStays(ResultReader reader, OptionalLong time) {
        createWait()
                .during(Duration.ofMillis(1500))
                .until(() -> reader.readWatermark().equals(time));
    }

    private static CheckpointProgress createProgress(long checkpoint, long watermark) {
        return new CheckpointProgress(
                checkpoint,
                0,
                List.of(),
                watermark,
                Map.of("m", watermark),
                List.of(),
                EventCounters.ZERO,
                Map.of(),
                List.of());
    }
}
