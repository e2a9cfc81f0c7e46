package io.eventd.redis;

import static io.eventd.redis.ProjectorFixture.MINUTE;
import static io.eventd.redis.ProjectorFixture.T0;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.result.MetricRecord;
import io.eventd.redis.store.ResultNamespace;
import io.eventd.redis.store.StoredOffsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import org.apache.kafka.common.TopicPartition;

/**
 * Redis matches a reference model when any subset of the windowed results is resent in any order, and when the topics
 * are reread from any offset. Running totals are sent in version order, as their compacted topic requires.
 */
class ReplayTest {
    private static final List<String> GROUPS = List.of("", "a", "aa", "B", "latest", "é", "\uFFFD", "😀");
    private static final Comparator<MetricRecord> VERSION = Comparator.comparingInt(MetricRecord::generation)
            .thenComparingLong(MetricRecord::events)
            .thenComparing(MetricRecord::closed);
    private static final Comparator<MetricRecord> NEWEST =
            Comparator.comparing(MetricRecord::windowStart).thenComparing(VERSION);
    private static final Comparator<MetricRecord> LATEST = Comparator.comparing(MetricRecord::windowStart)
            .thenComparingInt(MetricRecord::generation)
            .thenComparing(record -> record.dimensionValue().getBytes(UTF_8), Arrays::compareUnsigned)
            .thenComparing(VERSION);
    private static final int TRIES = 12;

    private ProjectorFixture fixture;
    private int tries;

    @BeforeProperty
    void startProjector() {
        StringBuilder metrics = new StringBuilder();
        for (int i = 0; i < TRIES; i++) {
            metrics.append(
                    "  w%d: {by: [user], window: {size: 1m}, ttl: 1h, keep: [windows, latest], values: {n: count(*)}}%n"
                            .formatted(i));
            metrics.append("  t%d: {by: [user], values: {n: count(*)}}%n".formatted(i));
        }
        fixture = new ProjectorFixture(metrics.toString());
        fixture.startProjector();
    }

    @AfterProperty
    void closeFixture() throws Exception {
        fixture.close();
    }

    @Property(tries = TRIES, seed = "7", shrinking = ShrinkingMode.OFF)
    void replayInAnyOrderMatchesReferenceModel(@ForAll long seed) {
        Random random = new Random(seed);
        int id = tries++;
        List<MetricRecord> history = generateHistory(random, id);
        Map<String, String> expected = computeExpectedKeys(history);
        long writtenAt = System.currentTimeMillis();

        Collections.shuffle(history, random);
        Iterator<MetricRecord> totals = history.stream()
                .filter(record -> record.windowStart() == null)
                .sorted(VERSION)
                .toList()
                .iterator();
        history.replaceAll(record -> record.windowStart() == null ? totals.next() : record);
        int splitIndex = random.nextInt(history.size());
        for (List<MetricRecord> part :
                List.of(history.subList(0, splitIndex), history.subList(splitIndex, history.size()))) {
            fixture.sendAt(writtenAt, part.toArray(MetricRecord[]::new));
            fixture.awaitCaughtUp();
        }
        assertThat(readStoredKeys(id)).isEqualTo(expected);

        history.removeIf(record -> record.windowStart() == null);
        Collections.shuffle(history, random);
        fixture.sendAt(
                writtenAt, history.subList(0, random.nextInt(history.size())).toArray(MetricRecord[]::new));
        fixture.awaitCaughtUp();
        assertThat(readStoredKeys(id)).isEqualTo(expected);

        for (Map.Entry<TopicPartition, Long> end : fixture.fetchEndOffsets().entrySet()) {
            String anyOffset = Long.toString(random.nextLong(end.getValue() + 1));
            fixture.redis().hset(fixture.keys.offsetsKey(), StoredOffsets.offsetField(end.getKey()), anyOffset);
        }
        fixture.awaitCaughtUp();
        assertThat(readStoredKeys(id)).isEqualTo(expected);
        assertThat(readIndexedKeys(id))
                .isEqualTo(expected.keySet().stream()
                        .filter(key -> !key.equals(fixture.keys.latestKey("w" + id)))
                        .toList());
    }

    /** Equal versions of a result are identical records, as they are in the aggregator's output. */
    private static List<MetricRecord> generateHistory(Random random, int id) {
        List<MetricRecord> history = new ArrayList<>();
        for (int i = 20 + random.nextInt(200); i > 0; i--) {
            boolean total = random.nextInt(4) == 0;
            Long start = total ? null : List.of(-MINUTE, 0L, 9 * MINUTE, T0).get(random.nextInt(4));
            String group = GROUPS.get(random.nextInt(GROUPS.size()));
            int generation = List.of(1, 1, 2, 10).get(random.nextInt(4));
            long events = List.of(1L, 2L, 9L, 10L, 1L << 53, (1L << 53) + 1).get(random.nextInt(6));
            boolean closed = !total && random.nextBoolean();
            String payload = (events + group.length() + id) % 3 == 0
                    ? null
                    : "{\"v\":\"%s %s %d %d %b\"}".formatted(start, group, generation, events, closed);
            history.add(new MetricRecord(
                    (total ? "t" : "w") + id,
                    "user",
                    group,
                    start,
                    total ? null : start + MINUTE,
                    closed,
                    generation,
                    events,
                    payload));
        }
        return history;
    }

    private Map<String, String> computeExpectedKeys(List<MetricRecord> history) {
        Map<String, MetricRecord> winners = new HashMap<>();
        for (MetricRecord record : history) {
            putIfNewer(winners, fixture.getResultKey(record), record, VERSION);
            if (record.windowStart() != null) {
                putIfNewer(
                        winners,
                        fixture.keys.latestKey(record.metric()) + ":" + record.dimensionValue(),
                        record,
                        NEWEST);
            }
            if (record.closed()) {
                putIfNewer(winners, fixture.keys.latestKey(record.metric()), record, LATEST);
            }
        }
        Map<String, String> keys = new TreeMap<>();
        winners.forEach((key, record) -> {
            if (record.payload() != null) {
                boolean storesFullRecord = key.startsWith(fixture.keys.latestKey(record.metric()) + ":");
                keys.put(key, storesFullRecord ? new String(record.toJson(), UTF_8) : record.payload());
            }
        });
        return keys;
    }

    private static void putIfNewer(
            Map<String, MetricRecord> winners, String key, MetricRecord record, Comparator<MetricRecord> order) {
        winners.merge(key, record, (current, next) -> order.compare(next, current) > 0 ? next : current);
    }

    private Map<String, String> readStoredKeys(int id) {
        Map<String, String> keys = new TreeMap<>();
        fixture.redis()
                .keys(fixture.name + ":metrics:[wt]" + id + ":*")
                .forEach(key -> keys.put(key, fixture.redis().get(key)));
        return keys;
    }

    private List<String> readIndexedKeys(int id) {
        List<String> keys = new ArrayList<>();
        for (String metric : List.of("w" + id, "t" + id)) {
            List<ResultNamespace> namespaces = new ArrayList<>(List.of(ResultNamespace.TOTAL, ResultNamespace.LATEST));
            fixture.redis()
                    .zrange(fixture.keys.windowIndexKey(metric), 0, -1)
                    .forEach(start -> namespaces.add(ResultNamespace.ofWindow(Long.valueOf(start))));
            for (ResultNamespace namespace : namespaces) {
                fixture.redis()
                        .zrange(fixture.keys.groupIndexKey(metric, namespace), 0, -1)
                        .forEach(group -> keys.add(fixture.keys.resultKey(metric, namespace, group)));
            }
        }
        Collections.sort(keys);
        return keys;
    }
}
