package io.eventd.audit;

import io.eventd.core.event.TableChange;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/**
 * Generates the records of the tables {@code profiles}, which has plain rows and tombstones, and {@code accounts}, which
 * has Debezium's envelopes. Both have the key {@code user}, and the columns of the random events.
 */
final class RandomTableGenerator {
    static final String PROFILES_SUFFIX = "-profiles";
    static final String ACCOUNTS_SUFFIX = "-accounts";

    private final String pipelineName;
    private final int partitionCount;
    private final SeededRandom random;
    private final List<TestRecord> sentChanges = new ArrayList<>();
    private long logOffset;

    RandomTableGenerator(String pipelineName, int partitionCount, SeededRandom random) {
        this.pipelineName = pipelineName;
        this.partitionCount = partitionCount;
        this.random = random;
    }

    /**
     * Returns one record or, as after a restart of the connector, the last few changes again.
     *
     * @param time the event time and the Kafka timestamp
     */
    List<TestRecord> generateRecords(long time) {
        if (random.nextChance(4)) {
            return sentChanges.stream()
                    .skip(Math.max(0, sentChanges.size() - 4))
                    .map(earlier -> new TestRecord(earlier.partition(), time, earlier.key(), earlier.json()))
                    .toList();
        }
        int userIndex = random.nextIntInclusive(0, 9);
        return List.of(
                random.nextChance(50) ? generateProfile(userIndex, time) : generateAccountChange(userIndex, time));
    }

    private TestRecord generateProfile(int userIndex, long time) {
        String json =
                random.nextChance(85) ? generateRow(userIndex, time, "\"p\"") : random.choose(null, null, "{oops");
        return new TestRecord(selectPartition(PROFILES_SUFFIX, userIndex), time, "u" + userIndex, json);
    }

    /** Some changes change the key, omit an unchanged column or truncate the table. */
    private TestRecord generateAccountChange(int userIndex, long time) {
        String tag = random.nextChance(15) ? '"' + TableChange.UNAVAILABLE_VALUE + '"' : "\"t" + logOffset % 3 + '"';
        String images;
        if (random.nextChance(3)) {
            images = "\"op\":\"t\"";
        } else if (random.nextChance(15)) {
            images = "\"op\":\"d\",\"after\":null,\"before\":{\"user\":\"u" + userIndex + "\"}";
        } else {
            // The previous key is in the same partition.
            String before = random.nextChance(8) ? "{\"user\":\"u" + (userIndex + partitionCount) + "\"}" : "null";
            images = "\"op\":\"u\",\"before\":" + before + ",\"after\":" + generateRow(userIndex, time, tag);
        }
        String json = "{" + images + ",\"source\":{\"lsn\":" + ++logOffset + ",\"ts_ms\":" + time + "}}";
        sentChanges.add(new TestRecord(
                selectPartition(ACCOUNTS_SUFFIX, userIndex), time, "{\"user\":\"u" + userIndex + "\"}", json));
        return sentChanges.getLast();
    }

    private String generateRow(int userIndex, long time, String tag) {
        return "{\"t\":%d,\"id\":\"r%d\",\"user\":\"u%d\",\"kind\":\"%s\",\"amount\":%s,\"tag\":%s,\"detail\":{\"depth\":%d}}"
                .formatted(
                        time,
                        random.nextLong(50),
                        userIndex,
                        random.choose("a", "b", "c"),
                        random.nextChance(90) ? Long.toString(random.nextLong(60)) : random.choose("null", "\"N/A\""),
                        tag,
                        random.nextLong(3));
    }

    private TopicPartition selectPartition(String topicSuffix, int userIndex) {
        return new TopicPartition(pipelineName + topicSuffix, userIndex % partitionCount);
    }
}
