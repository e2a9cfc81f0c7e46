package io.eventd.redis;

import static io.eventd.redis.ProjectorFixture.createResult;
import static io.eventd.redis.ProjectorFixture.createTotal;
import static io.eventd.redis.ProjectorFixture.encodeKey;
import static io.eventd.redis.ProjectorFixture.toRetraction;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.ResultHeaders;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A retracted running total leaves nothing in Redis, and no replay restores it. */
class RetractedTotalsTest {
    private static final int GROUP_COUNT = 12;
    private static final int PARTITION_COUNT = 2;
    private static final List<String> GROUPS = IntStream.range(0, GROUP_COUNT)
            .mapToObj(index -> "g" + (char) ('a' + index))
            .toList();

    private final ProjectorFixture fixture =
            new ProjectorFixture("  all: {by: [user], keep: [latest], values: {n: count(*)}}");
    private final ResultReader reader = fixture.openReader();
    private final RedisContext context = fixture.register(RedisContext.of(fixture.pipeline));
    private final List<ConsumerRecord<byte[], byte[]>> log = new ArrayList<>();
    private final Map<Integer, Long> recordCountsByPartition = new HashMap<>();
    private final Map<String, MetricRecord> expected = new TreeMap<>();

    @AfterEach
    void closeFixture() throws Exception {
        fixture.close();
    }

    @Test
    void equalsModelAfterEveryReplayAndLeavesNoVersion() {
        Random random = new Random(21);
        for (int round = 0; round < 150; round++) {
            int appliedCount = log.size();
            for (int count = 1 + random.nextInt(20); count > 0; count--) {
                appendVersion(random.nextInt(GROUP_COUNT), random.nextBoolean());
            }
            applyInOrder(WriteBatch.Kind.PUBLISH, log.subList(appliedCount, log.size()));
            assertEqualsModel();

            int from = random.nextInt(log.size());
            List<ConsumerRecord<byte[], byte[]>> replayed =
                    log.subList(from, Math.min(log.size(), from + 1 + random.nextInt(30)));
            if (random.nextBoolean()) {
                applyInOrder(WriteBatch.Kind.REPLAY, replayed);
            } else {
                WriteBatch batch = context.createBatch(WriteBatch.Kind.REPLAY);
                replayed.forEach(record -> batch.addOutOfOrder(record, 0));
                context.applyBatch(batch);
            }
            assertEqualsModel();
        }

        int appliedCount = log.size();
        IntStream.range(0, GROUP_COUNT).forEach(index -> appendVersion(index, true));
        applyInOrder(WriteBatch.Kind.PUBLISH, log.subList(appliedCount, log.size()));
        String versionsKey = fixture.keys.versionsKey("all", ResultNamespace.TOTAL);
        assertThat(fixture.redis().keys("*"))
                .containsExactlyInAnyOrder(fixture.keys.offsetsKey(), fixture.keys.metadataKey("all"), versionsKey);
        assertThat(fixture.redis().hkeys(versionsKey))
                .containsExactlyInAnyOrder(
                        RedisKeys.appliedRangeStartField(0),
                        RedisKeys.appliedRangeEndField(0),
                        RedisKeys.appliedRangeStartField(1),
                        RedisKeys.appliedRangeEndField(1));
    }

    @Test
    void replayRestoresEvictedResultsAlthoughRetractionsHaveFollowed() {
        IntStream.range(0, GROUP_COUNT).forEach(index -> appendVersion(index, false));
        applyInOrder(WriteBatch.Kind.PUBLISH, log);
        fixture.redis().flushall();
        IntStream.range(0, GROUP_COUNT / 2).forEach(index -> appendVersion(index, true));
        applyInOrder(WriteBatch.Kind.PUBLISH, log.subList(GROUP_COUNT, log.size()));

        log.forEach(record -> applyInOrder(WriteBatch.Kind.REPLAY, List.of(record)));

        assertEqualsModel();
    }

    @Test
    void retractionSupersedesEarlierWindowInEitherOrderAndExpires() {
        appendVersion(0, false);
        appendVersion(0, true);
        log.forEach(record -> ResultHeaders.encode(null, false, 1).forEach(record.headers()::add));
        MetricRecord result = createResult("all", 0, GROUPS.getFirst(), 5);
        var window = new ConsumerRecord<>(fixture.pipeline.metricsTopic(), 0, 0, encodeKey(result), result.toJson());
        var total = log.getFirst();
        var retraction = log.getLast();
        for (var records : List.of(
                List.of(total, retraction, window), List.of(retraction, window), List.of(window, total, retraction))) {
            fixture.redis().flushall();
            records.forEach(record -> applyInOrder(WriteBatch.Kind.REPLAY, List.of(record)));
            assertEqualsModel();
        }
        assertThat(fixture.redis().pttl(fixture.keys.versionsKey("all", ResultNamespace.LATEST)))
                .isBetween(1L, Duration.ofDays(1).toMillis());

        appendVersion(0, false);
        ResultHeaders.encode(null, false, 1).forEach(log.getLast().headers()::add);
        applyInOrder(WriteBatch.Kind.PUBLISH, List.of(log.getLast()));
        assertEqualsModel();
        assertThat(fixture.redis().pttl(fixture.keys.versionsKey("all", ResultNamespace.LATEST)))
                .isEqualTo(-1);
    }

    private void appendVersion(int groupIndex, boolean retracts) {
        MetricRecord total = createTotal(GROUPS.get(groupIndex), log.size() + 1);
        MetricRecord version = retracts ? toRetraction(total) : total;
        expected.compute(total.dimensionValue(), (_, _) -> retracts ? null : total);
        int partition = groupIndex % PARTITION_COUNT;
        long offset = recordCountsByPartition.merge(partition, 1L, Long::sum) - 1;
        log.add(new ConsumerRecord<>(
                fixture.pipeline.totalsTopic(), partition, offset, encodeKey(version), version.toJson()));
    }

    private void applyInOrder(WriteBatch.Kind kind, List<ConsumerRecord<byte[], byte[]>> records) {
        WriteBatch batch = context.createBatch(kind);
        records.forEach(batch::add);
        assertThat(context.applyBatch(batch)).isTrue();
    }

    private void assertEqualsModel() {
        for (ResultNamespace namespace : List.of(ResultNamespace.TOTAL, ResultNamespace.LATEST)) {
            assertThat(reader.readResults("all", namespace, GROUPS)).containsExactlyElementsOf(expected.values());
            assertThat(fixture.redis().zrange(fixture.keys.groupIndexKey("all", namespace), 0, -1))
                    .containsExactlyElementsOf(expected.keySet());
        }
    }
}
