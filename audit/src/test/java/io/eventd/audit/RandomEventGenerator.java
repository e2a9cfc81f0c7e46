package io.eventd.audit;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** Generates out-of-order, late, invalid, future and duplicate events, some in batches, and changes to tables. */
final class RandomEventGenerator {
    /** Shortly before the end of a month and of daylight saving time in Europe and America. */
    private static final long START = Instant.parse("2023-10-24T00:00:00Z").toEpochMilli();

    private static final int SNAPSHOT_RECORD_COUNT = 20;
    private static final long HOUR = Duration.ofHours(1).toMillis();

    private final SeededRandom random;
    private final long unitMillis;
    private final List<TopicPartition> partitions = new ArrayList<>();
    private final List<TestEvent> sentEvents = new ArrayList<>();
    private final int crossPartitionDuplicatePercent;
    private final Optional<RandomTableGenerator> tables;
    private long streamTime = START;
    private long eventCount;

    private record TestEvent(TopicPartition partition, long timestamp, String id, long time, String json) {
        TestRecord toRecord() {
            return new TestRecord(partition, timestamp, id, json);
        }
    }

    RandomEventGenerator(
            Pipeline pipeline,
            int partitionCount,
            long unitMillis,
            int crossPartitionDuplicatePercent,
            SeededRandom random) {
        this.random = random;
        this.unitMillis = unitMillis;
        this.crossPartitionDuplicatePercent = crossPartitionDuplicatePercent;
        for (SourceConfig source : pipeline.sources()) {
            for (String topic : source.table() == null ? source.topics() : List.<String>of()) {
                IntStream.range(0, partitionCount).forEach(index -> partitions.add(new TopicPartition(topic, index)));
            }
        }
        tables = pipeline.sources().stream()
                .filter(source -> source.table() != null)
                .findAny()
                .map(_ -> new RandomTableGenerator(pipeline.name(), partitionCount, random));
    }

    long streamTime() {
        return streamTime;
    }

    /** Returns the number of events generated so far, without aborted ones. */
    long eventCount() {
        return eventCount;
    }

    /** Sometimes leaves one partition out. */
    List<TopicPartition> choosePartitions() {
        return random.nextChance(70) ? partitions : random.sample(partitions.size() - 1, partitions);
    }

    /** Returns an event that would make many others late. */
    TestRecord generateAbortedRecord(List<TopicPartition> activePartitions) {
        return createEvent(random.choose(activePartitions), "aborted", streamTime + 500 * unitMillis)
                .toRecord();
    }

    /** Returns an event whose time and Kafka timestamp are ahead of the wall clock, so that the stream time is clamped. */
    TestRecord generateRecordAheadOfWallClock() {
        long futureTime = System.currentTimeMillis() + HOUR / 6;
        TestEvent event = createEvent(random.choose(partitions), "soon", futureTime);
        eventCount++;
        return new TestRecord(event.partition(), futureTime, event.id(), event.json());
    }

    List<TestRecord> generateTableSnapshots() {
        List<TestRecord> records = tables.stream()
                .flatMap(generator -> Stream.generate(() -> generator.generateRecords(streamTime))
                        .limit(SNAPSHOT_RECORD_COUNT))
                .flatMap(List::stream)
                .toList();
        eventCount += records.size();
        return records;
    }

    List<TestRecord> generateRecords(int recordCount, List<TopicPartition> activePartitions) {
        List<TestRecord> records = new ArrayList<>();
        while (records.size() < recordCount) {
            streamTime += random.nextLong(unitMillis / 2) + (random.nextChance(1) ? 10 * unitMillis : 0);
            if (tables.isPresent() && random.nextChance(25)) {
                List<TestRecord> changes = tables.get().generateRecords(streamTime);
                records.addAll(changes);
                eventCount += changes.size();
                continue;
            }
            TopicPartition partition = random.choose(activePartitions);
            int batchSize = random.nextChance(5) ? random.nextIntInclusive(2, 4) : 1;
            records.add((batchSize == 1 ? createNextEvent(partition) : createBatch(partition, batchSize)).toRecord());
            eventCount += batchSize;
        }
        return records;
    }

    /** The events of a batch may have equal times or ids, or no time. */
    private TestEvent createBatch(TopicPartition partition, int batchSize) {
        StringJoiner json = random.nextChance(50) ? new StringJoiner(",", "[", "]") : new StringJoiner("\n");
        for (int i = 0; i < batchSize; i++) {
            String id = "b" + eventCount + "-" + random.nextLong(6);
            json.add(
                    random.nextChance(10)
                            ? "{}"
                            : createEvent(partition, id, streamTime - random.nextLong(2) * unitMillis)
                                    .json());
        }
        return new TestEvent(partition, System.currentTimeMillis(), "", 0, json.toString());
    }

    private String generateItems() {
        if (random.nextChance(5)) {
            return random.choose("null", "7", "{}", "[null,3]", "[{\"price\":1},{\"price\":\"N/A\"}]");
        }
        StringJoiner items = new StringJoiner(",", "[", "]");
        for (long remaining = random.nextLong(4); remaining > 0; remaining--) {
            items.add(
                    "{\"price\":" + random.nextLong(20) + ",\"tags\":" + random.choose("[]", "[\"x\"]", "[2,1]") + "}");
        }
        return items.toString();
    }

    private TestEvent createNextEvent(TopicPartition partition) {
        long now = System.currentTimeMillis();
        if (random.nextChance(3)) {
            String invalidJson = random.nextChance(20)
                    ? null
                    : random.choose("", " ", "{oops", "[1]", "{\"id\":1}", "{\"t\":\"soon\"}", "{\"t\":5}");
            return new TestEvent(partition, now, "", 0, invalidJson);
        }
        if (random.nextChance(1)) {
            return createEvent(partition, "future", now + 3 * HOUR);
        }
        if (!sentEvents.isEmpty() && random.nextChance(8)) {
            TestEvent original =
                    sentEvents.get(sentEvents.size() - 1 - (int) random.nextLong(Math.min(sentEvents.size(), 60)));
            TopicPartition targetPartition =
                    random.nextChance(crossPartitionDuplicatePercent) ? partition : original.partition();
            return random.nextChance(70)
                    ? new TestEvent(
                            targetPartition, original.timestamp(), original.id(), original.time(), original.json())
                    : createEvent(
                            targetPartition,
                            original.id(),
                            original.time() + random.nextIntInclusive(-20, 20) * unitMillis / 2);
        }
        long time = streamTime - random.nextLong((random.nextChance(12) ? 50 : 4) * unitMillis);
        // Multiples of the unit produce ties, and times exactly on window and gap boundaries.
        TestEvent event = createEvent(
                partition, "e" + sentEvents.size(), random.nextChance(50) ? time - time % unitMillis : time);
        if (random.nextChance(4)) {
            long timestamp = event.time() - random.choose(List.of(0L, 5000L, HOUR, HOUR + 1));
            event = new TestEvent(partition, timestamp, event.id(), event.time(), event.json());
        }
        sentEvents.add(event);
        return event;
    }

    private TestEvent createEvent(TopicPartition partition, String id, long time) {
        String amount = random.nextChance(88)
                ? random.nextIntInclusive(-5, 60) + random.choose("", ".0", ".25", ".1")
                : random.choose(
                        "null", "\"12.50\"", "\"N/A\"", "1e3", "123456789012345678901234567890.5", "true", "[1]");
        String tag = random.nextChance(1)
                ? '"' + "x".repeat(5000) + '"'
                : random.choose(
                        "7",
                        "7.0",
                        "\"7\"",
                        "\"7.0\"",
                        "\"10\"",
                        "\"010\"",
                        "\"2024-03-01T10:00:00Z\"",
                        "\"2024-03-01T10:00:00.5Z\"",
                        "\"2024-03-01T11:00+01:00\"",
                        "NaN",
                        "9",
                        "\"a:b%\"",
                        "\"\"",
                        "null",
                        "\"é\"",
                        "\"😀\"",
                        "\"～\"",
                        "false");
        String json = "{\"t\":" + time
                + ",\"id\":" + (random.nextChance(3) ? "null" : '"' + id + '"')
                + ",\"user\":"
                + (random.nextChance(4) ? "null" : "\"u" + random.nextLong(1 + random.nextLong(12)) + '"')
                + ",\"kind\":\"" + random.choose("a", "a", "b", "c")
                + "\",\"amount\":" + amount
                + ",\"tag\":" + tag + ",\"items\":" + generateItems()
                + (random.nextChance(80) ? ",\"detail\":{\"depth\":" + random.nextLong(3) + "}" : "") + "}";
        return new TestEvent(partition, System.currentTimeMillis(), id, time, json);
    }
}
