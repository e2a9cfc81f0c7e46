package io.eventd.redis;

import static io.eventd.redis.ProjectorFixture.T0;
import static io.eventd.redis.ProjectorFixture.createPayload;
import static io.eventd.redis.ProjectorFixture.encodeKey;
import static io.eventd.redis.ProjectorFixture.toRetraction;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.result.MetricRecord;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.client.GroupSnapshot;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.ResultNamespace;
import io.eventd.redis.store.StoredOffsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TrailingResultsTest {
    private final ProjectorFixture fixture =
            new ProjectorFixture("  card: {by: [user], window: {last: 1h}, values: {n: count(*)}}");
    private final ResultReader reader = fixture.openReader();
    private final RedisContext context = fixture.register(RedisContext.of(fixture.pipeline));

    @AfterEach
    void closeFixture() throws Exception {
        fixture.close();
    }

    @Test
    void ordersVersionsByGenerationThenTimeThenEvents() {
        MetricRecord later = createRecord("a", 1, T0 + 1, 2);
        applyBatch(List.of(toSource(createRecord("a", 1, T0, 9)), toSource(later)));
        applyBatch(List.of(toSource(createRecord("a", 1, T0, 10)), toSource(createRecord("a", 1, T0 + 1, 1))));
        assertThat(readAllResults()).containsExactly(later);
        assertThat(fixture.redis().get(fixture.name + ":metrics:card:current:a"))
                .isEqualTo("{\"n\":2}");
        assertThat(fixture.redis().pttl(fixture.getResultKey(later))).isEqualTo(-1);

        MetricRecord nextGeneration = createRecord("a", 2, -5, 1);
        applyBatch(List.of(toSource(nextGeneration)));
        assertThat(readAllResults()).containsExactly(nextGeneration);
    }

    @Test
    void equalsModelForAnyBatchingAndCompactionAndLeavesNothingBehind() {
        Random random = new Random(17);
        Map<String, MetricRecord> expected = new TreeMap<>();
        List<ConsumerRecord<byte[], byte[]>> batch = new ArrayList<>();
        for (int time = 0; time < 3000; time++) {
            MetricRecord record = createRecord("a:" + random.nextInt(8), 1, time, 1 + random.nextInt(5));
            if (random.nextInt(3) > 0) {
                expected.put(record.dimensionValue(), record);
                batch.add(toSource(record));
            } else {
                expected.remove(record.dimensionValue());
                boolean isRetractionCompacted = random.nextBoolean();
                if (!isRetractionCompacted) {
                    batch.add(toSource(toRetraction(record)));
                }
                batch.add(toTombstone(record));
            }
            if (random.nextInt(10) == 0) {
                applyBatch(batch);
                batch.clear();
                assertThat(readAllResults()).containsExactlyElementsOf(expected.values());
            }
        }
        IntStream.range(0, 8).forEach(index -> batch.add(toTombstone(createRecord("a:" + index, 1, 0, 0))));
        applyBatch(batch);
        assertThat(fixture.redis().keys("*"))
                .containsExactlyInAnyOrder(fixture.keys.offsetsKey(), fixture.keys.metadataKey("card"));
    }

    @Test
    void outOfOrderReplayDoesNotRestoreRetractedGroup() {
        MetricRecord record = createRecord("a", 1, T0, 1);
        applyBatch(List.of(toSource(record), toSource(toRetraction(createRecord("a", 1, T0 + 1, 0)))));

        WriteBatch replay = context.createBatch(WriteBatch.Kind.REPLAY);
        replay.addOutOfOrder(toSource(record), 0);
        context.applyBatch(replay);

        assertThat(readAllResults()).isEmpty();
    }

    @Test
    void publishesRetractionAndRebuildsLiveGroupsWithAsOfTime() throws Exception {
        MetricRecord unchanged = createRecord("a", 1, T0, 1);
        MetricRecord first = createRecord("b", 1, T0, 1);
        MetricRecord retraction = toRetraction(createRecord("b", 1, T0 + 1, 0));
        List<MetricRecord> published = fixture.subscribe();
        fixture.sendAt(T0, unchanged, first, retraction);
        fixture.sendRaw(List.of(new ProducerRecord<>(fixture.pipeline.totalsTopic(), encodeKey(first), null)));
        commitAsOfTime(1, T0 + 2);
        fixture.startProjector();

        GroupSnapshot expected = new GroupSnapshot(List.of(unchanged), Set.of(), T0 + 2);
        awaitSnapshot(expected, "b", "a");
        waitUntilAsserted(() -> assertThat(published).containsExactlyInAnyOrder(unchanged, first, retraction));
        fixture.redis().flushall();
        awaitSnapshot(expected, "b", "a");

        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, fixture.pipeline.totalsTopic());
        assertThat(fixture.admin
                        .describeConfigs(List.of(topic))
                        .all()
                        .get()
                        .get(topic)
                        .get("delete.retention.ms")
                        .value())
                .isEqualTo("604800000");
    }

    @Test
    void deletesGroupsWhoseTombstonesMayHaveExpired() {
        MetricRecord live = createRecord("live", 1, T0, 1);
        fixture.send(live);
        commitAsOfTime(1, T0);
        try (RedisProjector _ = RedisProjector.start(fixture.pipeline)) {
            awaitSnapshot(new GroupSnapshot(List.of(live), Set.of(), T0), "live");
        }
        // Redis holds these groups, and compaction has left no record of them.
        for (int page = 0; page < 3; page++) {
            applyBatch(IntStream.range(page * 500, (page + 1) * 500)
                    .mapToObj(index -> toSource(createRecord("retracted-" + index, 1, T0, 1)))
                    .toList());
        }
        assertThat(OutdatedResultCleaner.deleteOutdatedResults(context, Set.of("card")))
                .isFalse();
        fixture.redis()
                .hincrby(
                        fixture.keys.offsetsKey(),
                        StoredOffsets.CAUGHT_UP_AT_FIELD,
                        -OutdatedResultCleaner.MAX_AGE.plusMinutes(1).toSeconds());
        MetricRecord added = createRecord("new", 1, T0 + 1, 1);
        fixture.send(added);
        commitAsOfTime(2, T0 + 1);

        fixture.startProjector();

        awaitSnapshot(new GroupSnapshot(List.of(live, added), Set.of(), T0 + 1), "live", "new", "retracted-0");
        assertThat(fixture.redis().keys("*:current:*")).hasSize(2);
        assertThat(fixture.redis().hlen(fixture.keys.versionsKey("card", ResultNamespace.CURRENT)))
                .isEqualTo(2);
    }

    private static MetricRecord createRecord(String group, int generation, long time, long events) {
        return new MetricRecord("card", "user", group, null, time, false, generation, events, createPayload(events));
    }

    private ConsumerRecord<byte[], byte[]> toSource(MetricRecord record) {
        return new ConsumerRecord<>(fixture.pipeline.totalsTopic(), 0, 0, encodeKey(record), record.toJson());
    }

    private ConsumerRecord<byte[], byte[]> toTombstone(MetricRecord record) {
        return new ConsumerRecord<>(fixture.pipeline.totalsTopic(), 0, 0, encodeKey(record), null);
    }

    private void applyBatch(List<ConsumerRecord<byte[], byte[]>> records) {
        WriteBatch batch = context.createBatch(WriteBatch.Kind.PUBLISH);
        records.forEach(record -> assertThat(batch.add(record)).isTrue());
        assertThat(context.applyBatch(batch)).isTrue();
    }

    private void commitAsOfTime(long checkpointId, long asOfMillis) {
        fixture.writeJournal(
                new CheckpointProgress(
                        checkpointId,
                        0,
                        List.of(),
                        CheckpointProgress.MIN_TIME,
                        Map.of("card", asOfMillis),
                        List.of(),
                        EventCounters.ZERO,
                        Map.of(),
                        List.of()),
                new CommitMarker(checkpointId, checkpointId, 0, 119));
    }

    private void awaitSnapshot(GroupSnapshot expected, String... groups) {
        waitUntilAsserted(() -> assertThat(reader.readSnapshot("card", ResultNamespace.CURRENT, List.of(groups)))
                .isEqualTo(expected));
    }

    private List<MetricRecord> readAllResults() {
        List<MetricRecord> results = new ArrayList<>();
        reader.forEachResult("card", results::add);
        return results;
    }
}
