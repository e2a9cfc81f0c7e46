package io.eventd.redis;

import static io.eventd.redis.ProjectorFixture.MINUTE;
import static io.eventd.redis.ProjectorFixture.T0;
import static io.eventd.redis.ProjectorFixture.createPayload;
import static io.eventd.redis.ProjectorFixture.createResult;
import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.OperatorMetadata;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.RetentionPolicy;
import io.eventd.redis.batch.RetentionPolicyTracker;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.ResultNamespace;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;

/** The {@code ttl} and {@code keep} of records with result headers, and of records from eventd 0.1, which have none. */
class ResultRetentionTest {
    private static final RetentionPolicy ONE_HOUR_WITH_LATEST =
            new RetentionPolicy(Duration.ofHours(1), true, true, false);
    private static final RetentionPolicy DEFAULT_POLICY =
            new RetentionPolicy(Duration.ofMinutes(5), true, false, false);

    @Test
    void appliesHeaderPolicyBeforeJournalHasTheUpgrade() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            MetricRecord beforeUpgrade = createResult("m", 0, "bob", 1);
            MetricRecord changed = createResult("m", 0, "alice", 1);
            MetricRecord added = createResult("added", 0, "alice", 1);
            fixture.writeJournal(createDefinitions(10, fixture.pipeline));
            fixture.sendWithHeaders(19, DEFAULT_POLICY, false, beforeUpgrade);
            fixture.sendWithHeaders(20, ONE_HOUR_WITH_LATEST, false, changed, added);
            fixture.startProjector();
            fixture.awaitCaughtUp();

            // This projector's policies say keep: [windows], but the newer results fence its cleaner.
            RetentionPolicyTracker tracker = new RetentionPolicyTracker(fixture.pipeline.metrics());
            tracker.updatePolicies(createDefinitions(10, fixture.pipeline));
            StaleKeyCleaner.deleteStaleKeys(fixture.connection, fixture.keys, tracker.getPolicies());

            ResultReader reader = fixture.openReader();
            for (MetricRecord record : List.of(changed, added)) {
                assertThat(reader.readResults(record.metric(), ResultNamespace.LATEST, List.of("alice")))
                        .containsExactly(record);
                assertThat(fixture.redis().ttl(fixture.getResultKey(record))).isBetween(3000L, 3600L);
            }
            assertThat(reader.readResults("m", ResultNamespace.LATEST, List.of("bob")))
                    .isEmpty();
            assertThat(fixture.redis().ttl(fixture.getResultKey(beforeUpgrade))).isBetween(100L, 300L);
        }
    }

    @Test
    void appliesUpgradedPolicyToRecentResultsAndToRebuild() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            MetricRecord result = createResult("m", 0, "alice", 1);
            fixture.startProjector();
            fixture.sendWithHeaders(5, DEFAULT_POLICY, false, result);
            fixture.awaitStored(result);
            ResultReader reader = fixture.openReader();
            ThrowingRunnable assertUpgradedPolicy = () -> {
                assertThat(reader.readResults("m", ResultNamespace.LATEST, List.of("alice")))
                        .containsExactly(result);
                assertThat(fixture.redis().ttl(fixture.getResultKey(result))).isBetween(3000L, 3600L);
            };

            fixture.writeJournal(
                    createDefinitions(
                            10,
                            fixture.withMetrics(
                                    "  m: {by: [user], window: {size: 1m}, ttl: 1h, keep: [windows, latest], values: {n: count(*)}}")));
            waitUntilAsserted(assertUpgradedPolicy);

            fixture.redis().flushall();
            waitUntilAsserted(assertUpgradedPolicy);
        }
    }

    @Test
    void ordersGroupLatestBySessionEndWhenHeaderSaysSession() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            MetricRecord merged =
                    new MetricRecord("s", "user", "alice", T0, T0 + 3 * MINUTE, true, 1, 2, createPayload(2));
            fixture.sendWithHeaders(
                    1, new RetentionPolicy(null, false, true, true), false, createResult("s", 1, "alice", 1), merged);
            fixture.startProjector();
            fixture.awaitCaughtUp();
            assertThat(fixture.openReader().readResults("s", ResultNamespace.LATEST, List.of("alice")))
                    .containsExactly(merged);
            assertThat(fixture.redis().keys("*"))
                    .allSatisfy(
                            key -> assertThat(fixture.redis().ttl(key)).as(key).isEqualTo(-1));
        }
    }

    @Test
    void storesUnknownMetricWithoutHeadersWithDefaultPolicy() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS);
                LogCapture log = new LogCapture()) {
            MetricRecord unknown = createResult("unknown", 0, "alice", 1);
            fixture.send(unknown);
            fixture.startProjector();
            fixture.awaitStored(unknown);
            assertThat(fixture.redis().ttl(fixture.getResultKey(unknown))).isBetween(200L, 300L);
            assertThat(log.text()).contains("Results of metric unknown have no ttl and keep headers");
        }
    }

    @Test
    void completesPerMetricBackfillStoredByVersion01() throws Exception {
        String metric =
                "  added: {by: [user], window: {size: 1m}, ttl: never, keep: [windows, latest], values: {n: count(*)}}";
        try (ProjectorFixture fixture = new ProjectorFixture(metric)) {
            MetricRecord added = createResult("added", 0, "alice", 1);
            fixture.sendToFirstPartition(System.currentTimeMillis(), added.toJson());
            String partition = fixture.pipeline.metricsTopic() + ":0";
            fixture.redis()
                    .hset(
                            fixture.keys.offsetsKey(),
                            Map.of("format", "1", "next:" + partition, "1", "reread:" + partition + ":added", "0:1"));
            fixture.startProjector();
            fixture.awaitCaughtUp();

            assertThat(fixture.redis().hkeys(fixture.keys.offsetsKey())).noneMatch(field -> field.startsWith("reread"));
            assertThat(fixture.openReader().readResults("added", ResultNamespace.LATEST, List.of("alice")))
                    .containsExactly(added);
            assertThat(fixture.redis().keys("*"))
                    .allSatisfy(
                            key -> assertThat(fixture.redis().ttl(key)).as(key).isEqualTo(-1));
        }
    }

    @Test
    void appliesJournalPolicyToRecentResultsWithoutHeaders() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            MetricRecord changed = createResult("m", 0, "alice", 1);
            MetricRecord added = createResult("added", 0, "alice", 1);
            fixture.startProjector();
            fixture.send(changed, added);
            fixture.awaitStored(changed, added);

            String settings =
                    ": {by: [user], window: {size: 1m}, ttl: 1h, keep: [windows, latest], values: {n: count(*)}}\n";
            fixture.writeJournal(
                    DefinitionHistory.createInitial(fixture.withMetrics("  m" + settings + "  added" + settings)));
            ResultReader reader = fixture.openReader();
            for (MetricRecord record : List.of(changed, added)) {
                waitUntil(() -> !reader.readResults(record.metric(), ResultNamespace.LATEST, List.of("alice"))
                        .isEmpty());
                assertThat(fixture.redis().ttl(fixture.getResultKey(record))).isBetween(3000L, 3600L);
            }
        }
    }

    @Test
    void deletesKeysThatKeepNoLongerLists() throws Exception {
        String yaml = "  m: {by: [user], window: {size: 1m}, ttl: never, keep: [%s], values: {n: count(*)}}";
        try (ProjectorFixture fixture = new ProjectorFixture(yaml.formatted("windows, latest"))) {
            MetricRecord[] results = IntStream.range(0, 2500)
                    .mapToObj(user -> createResult("m", user % 2, "user-" + user, 1))
                    .toArray(MetricRecord[]::new);
            fixture.startProjector();
            fixture.send(results);
            fixture.awaitCaughtUp();
            assertThat(fixture.redis().keys("*:m:latest:*")).hasSize(results.length);

            fixture.writeJournal(createDefinitions(10, fixture.withMetrics(yaml.formatted("windows"))));
            waitUntilAsserted(
                    () -> assertThat(fixture.redis().keys("*:latest*")).containsExactly(fixture.keys.latestKey("m")));
            assertThat(results).allMatch(result -> result.payload().equals(fixture.readStoredValue(result)));

            fixture.writeJournal(createDefinitions(20, fixture.withMetrics(yaml.formatted("latest"))));
            waitUntilAsserted(() -> {
                assertThat(fixture.redis().keys("*:m:latest:*")).hasSize(results.length);
                assertThat(fixture.redis().keys("*:m:*"))
                        .allMatch(key -> key.contains(":latest") || key.equals(fixture.keys.metadataKey("m")));
            });

            RetentionPolicyTracker staleTracker = new RetentionPolicyTracker(fixture.pipeline.metrics());
            staleTracker.updatePolicies(createDefinitions(10, fixture.withMetrics(yaml.formatted("windows"))));
            StaleKeyCleaner.deleteStaleKeys(fixture.connection, fixture.keys, staleTracker.getPolicies());
            assertThat(fixture.redis().keys("*:m:latest:*")).hasSize(results.length);
        }
    }

    private static DefinitionHistory createDefinitions(long checkpoint, Pipeline pipeline) {
        DefinitionHistory first = DefinitionHistory.createInitial(pipeline);
        DefinitionEpoch epoch = new DefinitionEpoch(
                checkpoint - 1,
                checkpoint,
                List.of(),
                first.currentEpoch().sources(),
                List.of(),
                first.currentEpoch().dedupeExpiryTimes(),
                first.currentEpoch().metricVersions(),
                List.of(),
                OperatorMetadata.EMPTY);
        return new DefinitionHistory(0, first.generations(), List.of(epoch), first.minCutoverTimes(), false);
    }
}
