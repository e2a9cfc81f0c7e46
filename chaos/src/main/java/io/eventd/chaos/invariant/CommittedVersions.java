package io.eventd.chaos.invariant;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import com.dynatrace.hash4j.hashing.Hashing;
import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.result.MetricRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** The committed values that each Redis key may have, and the current version of each key. */
final class CommittedVersions {
    private static final Comparator<Version> RESULT_ORDER =
            comparingInt(Version::generation).thenComparingLong(Version::events).thenComparing(Version::closed);
    private static final Comparator<Version> TRAILING_ORDER =
            comparingInt(Version::generation).thenComparingLong(Version::end).thenComparingLong(Version::events);
    private static final Comparator<Version> GROUP_LATEST_ORDER =
            comparingLong(Version::start).thenComparing(RESULT_ORDER);
    private static final Comparator<Version> SESSION_LATEST_ORDER = comparingLong(Version::end)
            .thenComparingInt(Version::generation)
            .thenComparingLong(Version::events)
            .thenComparingLong(version -> -version.start())
            .thenComparing(Version::closed);
    /** A backfill's withdrawal follows the result that it withdraws, and precedes every result of the new generation. */
    private static final Comparator<Version> METRIC_LATEST_ORDER = comparingLong(Version::start)
            .thenComparingInt(version -> version.generation() - (version.events() == 0 ? 1 : 0))
            .thenComparing(version -> version.group().getBytes(UTF_8), Arrays::compareUnsigned)
            .thenComparingLong(version -> version.events() == 0 ? Long.MAX_VALUE : version.events());

    private final String keyPrefix;
    private final Map<String, Metric> metrics = new HashMap<>();

    /** Keyed by a hash of the key and the value, since a long run has millions of entries. */
    private final Map<Long, Candidates> versionsByValueHash = new HashMap<>();

    private final Map<Long, Version> currentVersionsByKeyHash = new HashMap<>();

    /** @param writtenAt when the aggregator wrote it to Kafka */
    record Version(
            Metric metric,
            long checkpointId,
            long start,
            long end,
            String group,
            int generation,
            long events,
            boolean closed,
            long writtenAt,
            TopicPartition partition) {}

    /** The versions that set one key to the same value. */
    private record Candidates(Comparator<Version> order, List<Version> versions) {}

    CommittedVersions(Pipeline pipeline) {
        keyPrefix = pipeline.name() + ":metrics:";
        pipeline.metrics().forEach(metric -> metrics.put(metric.name(), metric));
    }

    String getKeyPrefix() {
        return keyPrefix;
    }

    /** Ignores a tombstone, which repeats the withdrawal before it. */
    void addCommittedRecord(ConsumerRecord<byte[], byte[]> record) {
        if (record.value() == null) {
            return;
        }
        MetricRecord result = MetricRecord.parse(record.value());
        Metric metric = Objects.requireNonNull(metrics.get(result.metric()));
        Version version = new Version(
                metric,
                Long.parseLong(new String(
                        record.headers()
                                .lastHeader(CommitMarker.CHECKPOINT_HEADER)
                                .value(),
                        UTF_8)),
                Objects.requireNonNullElse(result.windowStart(), 0L),
                Objects.requireNonNullElse(result.windowEnd(), 0L),
                result.dimensionValue().intern(),
                result.generation(),
                result.events(),
                result.closed(),
                record.timestamp(),
                new TopicPartition(record.topic(), record.partition()));
        String metricPrefix = keyPrefix + metric.name() + ":";
        String payload = Objects.requireNonNullElse(result.payload(), "");
        if (result.isTrailing()) {
            addVersion(metricPrefix + "current:" + version.group(), payload, TRAILING_ORDER, version);
            return;
        }
        addVersion(
                metricPrefix + Objects.toString(result.windowStart(), "total") + ":" + version.group(),
                payload,
                RESULT_ORDER,
                version);
        if (metric.retentionModes().contains(Metric.RetentionMode.LATEST)) {
            String recordJson = payload.isEmpty() ? "" : new String(record.value(), UTF_8);
            boolean isSession = metric.window() instanceof WindowSpec.Session;
            addVersion(
                    metricPrefix + "latest:" + version.group(),
                    recordJson,
                    isSession ? SESSION_LATEST_ORDER : GROUP_LATEST_ORDER,
                    version);
        }
        if (result.closed()) {
            addVersion(metricPrefix + "latest", payload, METRIC_LATEST_ORDER, version);
        }
    }

    boolean isCommitted(RedisEvent.Write write) {
        return versionsByValueHash.containsKey(hashEntry(write.key(), write.value()));
    }

    /**
     * Advances a key to a committed value. If several versions have that value, chooses the oldest that is not older
     * than the current one, so that a valid write is never reported.
     *
     * @return empty if all of them are older than the current version
     */
    Optional<Version> advanceKey(RedisEvent.Write write) {
        Candidates candidates = Objects.requireNonNull(versionsByValueHash.get(hashEntry(write.key(), write.value())));
        long keyHash = hashEntry(write.key(), "");
        Version before = currentVersionsByKeyHash.get(keyHash);
        Optional<Version> after = candidates.versions().stream()
                .filter(version -> before == null || candidates.order().compare(version, before) >= 0)
                .min(candidates.order());
        after.ifPresent(version -> currentVersionsByKeyHash.put(keyHash, version));
        return after;
    }

    Optional<Version> findCurrentVersion(String key) {
        return Optional.ofNullable(currentVersionsByKeyHash.get(hashEntry(key, "")));
    }

    void clearCurrentVersions() {
        currentVersionsByKeyHash.clear();
    }

    /** A withdrawn trailing result leaves no version in Redis, so only the stored offsets keep a replay from restoring it. */
    void clearTrailingVersions() {
        currentVersionsByKeyHash.values().removeIf(version -> version.metric().window() instanceof WindowSpec.Trailing);
    }

    private void addVersion(String key, String value, Comparator<Version> order, Version version) {
        versionsByValueHash
                .computeIfAbsent(hashEntry(key, value), _ -> new Candidates(order, new ArrayList<>(1)))
                .versions()
                .add(version);
    }

    private static long hashEntry(String key, String value) {
        return Hashing.komihash5_0()
                .hashStream()
                .putString(key)
                .putString(value)
                .getAsLong();
    }
}
