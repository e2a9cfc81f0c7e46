package io.eventd.redis.store;

import io.eventd.core.FatalException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** A snapshot of the hash {@link RedisKeys#offsetsKey}, and the names of its fields. */
public final class StoredOffsets {
    public static final String FORMAT_FIELD = "format";

    /** The version of the layout of every key that the projector writes. */
    public static final String FORMAT = "1";

    /** The last observed value of Redis's {@code evicted_keys} counter. */
    public static final String EVICTION_COUNT_FIELD = "evictions";

    /** In a Redis Cluster, the {@code run_id} of the node whose counter that is. */
    public static final String EVICTION_NODE_FIELD = "evictions-node";

    /** Present once {@code evicted_keys} has increased. */
    public static final String EVICTED_FIELD = "evicted";

    /** Present while the projector cannot read {@code evicted_keys}. */
    public static final String EVICTION_COUNT_UNAVAILABLE_FIELD = "evictions-unavailable";

    /**
     * The oldest checkpoint whose watermark may become {@code closed-through}: the last one that did, or a later one
     * that superseded closed results.
     */
    public static final String WATERMARK_CHECKPOINT_FIELD = "closed-through-checkpoint";

    /** The sequence number of the last change notification. */
    public static final String CHANGE_SEQUENCE_FIELD = "change-sequence";

    /** When a projector last detected that Redis had lost results, in epoch milliseconds. */
    public static final String REBUILT_AT_FIELD = "refilled-at";

    /** When Redis last held every result of a committed checkpoint, in epoch seconds of its own clock. */
    public static final String CAUGHT_UP_AT_FIELD = "caught-up-at";

    private final RedisKeys keys;
    private final Map<String, String> fields;

    private StoredOffsets(RedisKeys keys, Map<String, String> fields) {
        this.keys = keys;
        this.fields = fields;
    }

    public static StoredOffsets read(RedisConnectionProvider redis, RedisKeys keys) {
        Map<String, String> fields = redis.commands().hgetall(keys.offsetsKey());
        String format = fields.getOrDefault(FORMAT_FIELD, FORMAT);
        if (!format.equals(FORMAT)) {
            throw new FatalException("The keys " + keys.prefix() + ":* in Redis at " + redis + " have format "
                    + format
                    + ", and this eventd reads format " + FORMAT + ". Run the version of eventd that wrote them, or"
                    + " delete them to have them rebuilt from Kafka.");
        }
        return new StoredOffsets(keys, fields);
    }

    /** The field of the next offset to apply. */
    public static String offsetField(TopicPartition partition) {
        return "next:" + partition.topic() + ":" + partition.partition();
    }

    /** The field of the leader epoch at the next offset. See {@link #formatLeaderEpoch}. */
    public static String leaderEpochField(TopicPartition partition) {
        return "leader-epoch:" + partition.topic() + ":" + partition.partition();
    }

    /** The value includes the offset, so that the epoch is ignored after an operator has set another offset. */
    public static String formatLeaderEpoch(OffsetAndMetadata position) {
        return position.leaderEpoch()
                .map(epoch -> position.offset() + ":" + epoch)
                .orElse("");
    }

    /** Returns empty unless a leader epoch was stored for exactly this offset. */
    public Optional<Integer> findLeaderEpoch(TopicPartition partition, long offset) {
        String value = getField(leaderEpochField(partition));
        return value.matches(offset + ":\\d{1,9}")
                ? Optional.of(Integer.valueOf(value.substring(value.indexOf(':') + 1)))
                : Optional.empty();
    }

    /** The field of the {@link OffsetRange} that a rebuild skipped. */
    public static String rebuildBackfillField(TopicPartition partition) {
        return backfillFieldPrefix(partition) + "*";
    }

    /**
     * The field of the {@link OffsetRange} to reapply with the policies of the epoch that starts at this checkpoint.
     */
    public static String policyBackfillField(TopicPartition partition, long firstCheckpointId) {
        return backfillFieldPrefix(partition) + "@" + firstCheckpointId;
    }

    private static String backfillFieldPrefix(TopicPartition partition) {
        return "reread:" + partition.topic() + ":" + partition.partition() + ":";
    }

    public static String topicIdField(String topic) {
        return "topic-id:" + topic;
    }

    /** Returns the field's value, or the empty string if it is absent. */
    public String getField(String field) {
        return fields.getOrDefault(field, "");
    }

    public Optional<Long> findLong(String field) {
        try {
            return Optional.ofNullable(fields.get(field)).map(Long::valueOf);
        } catch (NumberFormatException _) {
            throw new FatalException("The field " + field + " of " + keys.offsetsKey() + " in Redis is not an integer: "
                    + getField(field) + ". Delete that key to have Redis rebuilt from Kafka.");
        }
    }

    /** Returns the partition's pending backfill ranges by field name. */
    public Map<String, OffsetRange> getBackfillRanges(TopicPartition partition) {
        String prefix = backfillFieldPrefix(partition);
        Map<String, OffsetRange> ranges = new HashMap<>();
        fields.forEach((field, value) -> {
            if (field.startsWith(prefix)) {
                ranges.put(field, OffsetRange.parse(value));
            }
        });
        return ranges;
    }

    /** Returns, for each partition, the offset before which every record is applied and no backfill is pending. */
    public Map<TopicPartition, Long> getAppliedOffsets() {
        Map<TopicPartition, Long> applied = new HashMap<>();
        for (String field : fields.keySet()) {
            String[] segments = field.split(":", -1);
            if (segments.length == 3 && segments[0].equals("next")) {
                TopicPartition partition = new TopicPartition(segments[1], Integer.parseInt(segments[2]));
                applied.put(partition, findLong(field).orElseThrow());
                getBackfillRanges(partition)
                        .values()
                        .forEach(range -> applied.merge(partition, range.from(), Math::min));
            }
        }
        return applied;
    }

    public boolean hasField(String field) {
        return fields.containsKey(field);
    }

    public Optional<String> findEvictionError() {
        return hasField(EVICTED_FIELD) ? Optional.of(formatEvictionError(keys)) : Optional.empty();
    }

    /** Returns the reason, with its remedy, if {@code closed-through} is withheld until the operator acts. */
    public Optional<String> findWatermarkError() {
        return findEvictionError()
                .or(() -> hasField(EVICTION_COUNT_UNAVAILABLE_FIELD)
                        ? Optional.of(formatEvictionCountError(keys))
                        : Optional.empty());
    }

    public static String formatEvictionCountError(RedisKeys keys) {
        return "The projector cannot read evicted_keys from INFO, so it cannot detect evictions and "
                + keys.watermarkKey() + " is withheld. Grant +info to the user in redis.uri.";
    }

    public static String formatEvictionError(RedisKeys keys) {
        return "Redis has evicted keys, so results may be missing and " + keys.watermarkKey() + " is withheld. Set"
                + " maxmemory-policy to noeviction or give Redis more memory, then run DEL " + keys.offsetsKey()
                + " to have it rebuilt.";
    }

    /** Fails if the stored offsets belong to other topics with the same names. */
    public void checkTopicIds(Collection<TopicDescription> topics) {
        for (TopicDescription topic : topics) {
            String id = getField(topicIdField(topic.name()));
            if (!id.isEmpty() && !id.equals(topic.topicId().toString())) {
                throw createTopicRecreatedError(keys, topic.name());
            }
        }
    }

    public static FatalException createTopicRecreatedError(RedisKeys keys, String topic) {
        return new FatalException("The topic " + topic + " is not the one that filled Redis: it was recreated, or this"
                + " is another Kafka cluster. To start over from it, delete the keys " + keys.prefix()
                + ":* in Redis. To keep them, give this pipeline another name.");
    }

    public static String describeSeekRemedy(RedisKeys keys, TopicPartition partition, long offset) {
        return "run this in Redis and start the projector again:\n  HSET " + keys.offsetsKey() + " "
                + offsetField(partition) + " " + offset;
    }

    public static String describeRebuildRemedy(RedisKeys keys) {
        return "To rebuild Redis from the remaining records, delete the keys " + keys.prefix()
                + ":* in it (for the embedded Redis of `eventd up`, delete the directory redis in the data directory).";
    }
}
