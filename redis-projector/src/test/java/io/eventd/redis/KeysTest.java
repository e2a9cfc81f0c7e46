package io.eventd.redis;

import static io.eventd.redis.ProjectorFixture.MINUTE;
import static io.eventd.redis.ProjectorFixture.T0;
import static io.eventd.redis.ProjectorFixture.createPayload;
import static io.eventd.redis.ProjectorFixture.createResult;
import static io.eventd.redis.ProjectorFixture.createTotal;
import static io.eventd.redis.ProjectorFixture.toRetraction;
import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.ResultHeaders;
import io.eventd.core.result.RetentionPolicy;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.ResultNamespace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class KeysTest {
    @Test
    void writesDocumentedKeysAndPublishesEachVersionOnce() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            List<MetricRecord> received = fixture.subscribe();
            MetricRecord[] records = {
                createResult("m", 0, "alice", 1), createResult("m", 0, "alice", 2), createResult("m", 1, "bob", 3),
                createResult("both", 0, "alice", 4), createResult("now", 0, "alice", 5), createTotal("alice", 6)
            };
            fixture.sendAt(System.currentTimeMillis() - 100_000, records);
            fixture.send(createResult("m", 0, "alice", 1));
            fixture.startProjector();
            fixture.awaitCaughtUp();

            String prefix = fixture.name + ":metrics:";
            var redis = fixture.redis();
            assertThat(redis.keys(prefix + "*").stream().map(key -> key.substring(prefix.length())))
                    .containsExactlyInAnyOrder(
                            "m:" + T0 + ":alice",
                            "m:" + (T0 + MINUTE) + ":bob",
                            "m:latest",
                            "both:" + T0 + ":alice",
                            "both:latest:alice",
                            "both:latest",
                            "now:latest:alice",
                            "now:latest",
                            "all:total:alice");
            assertThat(redis.get(prefix + "m:" + T0 + ":alice")).isEqualTo(createPayload(2));
            assertThat(redis.get(prefix + "m:latest")).isEqualTo(createPayload(3));
            assertThat(redis.get(prefix + "now:latest:alice")).isEqualTo(new String(records[4].toJson(), UTF_8));
            assertThat(redis.ttl(prefix + "m:" + T0 + ":alice")).isBetween(100L, 200L);
            assertThat(redis.ttl(prefix + "now:latest:alice")).isBetween(100L, 200L);
            assertThat(redis.ttl(prefix + "m:latest")).isEqualTo(-1);
            assertThat(redis.ttl(prefix + "all:total:alice")).isEqualTo(-1);
            waitUntilAsserted(() -> assertThat(received).containsExactlyInAnyOrder(records));

            ResultReader reader = fixture.openReader();
            assertThat(reader.listNewestWindowStarts("m", 5)).containsExactly(T0 + MINUTE, T0);
            assertThat(reader.readLatestResult("m")).contains(records[2]);
            assertThat(reader.readResults("now", ResultNamespace.LATEST, List.of("alice")))
                    .containsExactly(records[4]);
            assertThat(reader.readResults("all", ResultNamespace.TOTAL, List.of("alice")))
                    .containsExactly(records[5]);
            assertThat(reader.readResults("all", ResultNamespace.TOTAL, List.of("bob")))
                    .isEmpty();
        }
    }

    @Test
    void marksResultAsCorrectedOnlyForCorrectionHeader() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            RetentionPolicy policy = new RetentionPolicy(Duration.ofMinutes(5), true, false, false);
            fixture.sendWithHeaders(
                    1, policy, false, createResult("m", 0, "alice", 1), createResult("m", 1, "alice", 1));
            fixture.sendWithHeaders(2, policy, true, createResult("m", 0, "bob", 1));
            fixture.startProjector();
            fixture.awaitCaughtUp();
            ResultReader reader = fixture.openReader();
            Supplier<Set<String>> correctedGroups =
                    () -> reader.readSnapshot("m", ResultNamespace.ofWindow(T0), List.of("alice", "bob"))
                            .correctedGroups();
            assertThat(correctedGroups.get()).containsExactly("bob");

            fixture.redis().flushall();
            waitUntil(() -> correctedGroups.get().equals(Set.of("bob")));
        }
    }

    @Test
    void ignoresAbortedAndOpenTransactions() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            fixture.startProjector();
            var producer = fixture.createTransactionalProducer();
            producer.beginTransaction();
            producer.send(fixture.toProducerRecord(createResult("m", 0, "alice", 9), System.currentTimeMillis()))
                    .get();
            fixture.send(createTotal("witness", 1));
            fixture.awaitStored(createTotal("witness", 1));
            assertThat(fixture.readStoredValue(createResult("m", 0, "alice", 9)))
                    .isNull();
            producer.abortTransaction();
            fixture.awaitCaughtUp();
            assertThat(fixture.readStoredValue(createResult("m", 0, "alice", 9)))
                    .isNull();

            producer.beginTransaction();
            producer.send(fixture.toProducerRecord(createResult("m", 0, "alice", 2), System.currentTimeMillis()))
                    .get();
            producer.commitTransaction();
            fixture.awaitStored(createResult("m", 0, "alice", 2));
            fixture.awaitCaughtUp();
        }
    }

    @Test
    void paginatesGroupsWithSpecialCharacters() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            List<String> groups = new ArrayList<>(List.of("", "(", "+", "-", "[a", "latest", "total"));
            IntStream.range(10_000, 12_500).forEach(i -> groups.add("u" + i));
            groups.addAll(List.of("\uFFFD", "😀"));
            List<MetricRecord> records =
                    groups.stream().map(group -> createResult("m", 0, group, 1)).toList();
            fixture.send(records.toArray(MetricRecord[]::new));
            fixture.startProjector();
            fixture.awaitCaughtUp();

            ResultReader reader = fixture.openReader();
            List<MetricRecord> all = new ArrayList<>();
            reader.forEachResult("m", all::add);
            assertThat(all).isEqualTo(records);
            for (int i = 0; i < 7; i++) {
                assertThat(reader.readResults("m", ResultNamespace.ofWindow(T0), groups.get(i), 2))
                        .isEqualTo(records.subList(i + 1, i + 3));
            }
            assertThat(reader.readLatestResult("m")).contains(createResult("m", 0, "😀", 1));
        }
    }

    @Test
    void appliesFullBatchesOfNewAndOfStoredGroups() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS);
                RedisContext context = RedisContext.of(fixture.pipeline)) {
            // The second batch begins with a new group and overlaps the first, whose newer versions must stay.
            for (int events = 2; events > 0; events--) {
                WriteBatch batch = context.createBatch(WriteBatch.Kind.PUBLISH);
                for (int user = 10_000 + events; !batch.isFull(); user++) {
                    batch.add(new ConsumerRecord<>(
                            fixture.pipeline.metricsTopic(),
                            0,
                            0,
                            System.currentTimeMillis(),
                            TimestampType.CREATE_TIME,
                            0,
                            0,
                            null,
                            createResult("both", 0, "u" + user, events).toJson(),
                            new RecordHeaders(),
                            Optional.empty()));
                }
                assertThat(context.applyBatch(batch)).isTrue();
            }

            List<MetricRecord> stored = new ArrayList<>();
            fixture.openReader().forEachResult("both", stored::add);
            assertThat(stored)
                    .containsExactlyElementsOf(IntStream.rangeClosed(0, WriteBatch.MAX_RESULTS)
                            .mapToObj(index -> createResult("both", 0, "u" + (10_001 + index), index == 0 ? 1 : 2))
                            .toList());
        }
    }

    @Test
    void keepsLatestUntilResultOfLongerWindowReplacesIt() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            RetentionPolicy policy = new RetentionPolicy(Duration.ofMinutes(5), true, true, false);
            MetricRecord minute = createResult("both", 30, "alice", 1);
            MetricRecord withdrawal = new MetricRecord(
                    "both", "user", "alice", minute.windowStart(), minute.windowEnd(), true, 2, 0, null);
            MetricRecord hour =
                    new MetricRecord("both", "user", "alice", T0, T0 + 60 * MINUTE, true, 2, 7, createPayload(7));
            fixture.startProjector();
            fixture.sendWithHeaders(1, policy, false, minute);
            fixture.sendWithHeaders(2, ResultHeaders.encode(policy, true, -1), withdrawal);
            fixture.awaitCaughtUp();
            assertThat(fixture.readStoredValue(minute)).isNull();
            assertLatest(fixture, minute);

            fixture.sendWithHeaders(3, ResultHeaders.encode(policy, false, 2), hour);
            fixture.awaitCaughtUp();
            assertLatest(fixture, hour);

            fixture.redis().flushall();
            waitUntilAsserted(() -> assertLatest(fixture, hour));
        }
    }

    private static void assertLatest(ProjectorFixture fixture, MetricRecord expected) {
        assertThat(fixture.redis().get(fixture.keys.latestKey("both"))).isEqualTo(expected.payload());
        assertThat(fixture.redis().get(fixture.keys.resultKey("both", ResultNamespace.LATEST, "alice")))
                .isEqualTo(new String(expected.toJson(), UTF_8));
    }

    @Test
    void keepsSessionAsLatestWhenItGrowsBackwards() throws Exception {
        try (ProjectorFixture fixture =
                new ProjectorFixture("  s: {by: [user], window: {gap: 1m}, keep: [latest], values: {n: count(*)}}")) {
            MetricRecord merged =
                    new MetricRecord("s", "user", "alice", T0, T0 + 2 * MINUTE, true, 1, 2, createPayload(2));
            fixture.send(createResult("s", 1, "alice", 1), merged, toRetraction(createResult("s", 1, "alice", 2)));
            fixture.startProjector();
            fixture.awaitCaughtUp();
            assertThat(fixture.openReader().readResults("s", ResultNamespace.LATEST, List.of("alice")))
                    .containsExactly(merged);
        }
    }

    @Test
    void expiresIndexesAndVersionsWithTheirResults() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            RedisProjector projector = fixture.startProjector();
            fixture.awaitCaughtUp();
            long nearlyExpired = System.currentTimeMillis() - 5 * MINUTE + 2000;
            fixture.sendAt(
                    nearlyExpired, createResult("both", 0, "old", 1), toRetraction(createResult("both", 0, "gone", 1)));
            fixture.send(createResult("both", 1, "new", 1));
            fixture.awaitCaughtUp();
            var redis = fixture.redis();
            waitUntilAsserted(() -> {
                assertThat(redis.keys("*" + T0 + "*")).isEmpty();
                assertThat(redis.zrange(fixture.keys.windowIndexKey("both"), 0, -1))
                        .containsExactly(Long.toString(T0 + MINUTE));
                assertThat(redis.zcard(fixture.keys.windowExpiriesKey("both"))).isEqualTo(1);
                assertThat(redis.zrange(fixture.keys.groupIndexKey("both", ResultNamespace.LATEST), 0, -1))
                        .containsExactly("new");
                assertThat(redis.hkeys(fixture.keys.versionsKey("both", ResultNamespace.LATEST)))
                        .containsExactly("new");
            });

            projector.close();
            assertThat(redis.keys("*").stream()
                            .filter(key -> redis.ttl(key) < 0 && !key.equals(fixture.keys.statusKey())))
                    .containsExactlyInAnyOrder(
                            fixture.keys.offsetsKey(),
                            fixture.keys.metadataKey("both"),
                            fixture.keys.latestKey("both"));
        }
    }

    @Test
    void publishesChangeNotificationsIncludingDuringRebuild() throws Exception {
        try (ProjectorFixture fixture = new ProjectorFixture(ProjectorFixture.METRICS)) {
            Set<String> received = ConcurrentHashMap.newKeySet();
            fixture.register(fixture.openReader()
                    .subscribe(changes -> changes.changes()
                            .forEach(change -> received.add(
                                    changes.namespace() + " " + change.group() + " " + change.payload()))));
            MetricRecord newer = createResult("both", 0, "é\n", 2);
            fixture.send(
                    newer,
                    createResult("both", 0, "é\n", 1),
                    ProjectorFixture.toRetraction(createResult("m", 0, "bob", 3)));
            fixture.startProjector();
            String[] expected = {
                newer.windowStart() + " é\n " + newer.payload(),
                "latest é\n " + newer.payload(),
                newer.windowStart() + " bob null"
            };
            waitUntilAsserted(() -> assertThat(received).containsExactlyInAnyOrder(expected));

            received.clear();
            fixture.redis().flushall();
            waitUntilAsserted(() -> assertThat(received).containsExactlyInAnyOrder(expected));
        }
    }
}
