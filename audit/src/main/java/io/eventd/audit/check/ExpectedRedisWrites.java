package io.eventd.audit.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.audit.check.RedisKeyVersion.Origin;
import io.eventd.audit.report.AuditReportBuilder;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.result.MetricRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Derives the Redis writes of each published record, and adds them to the snapshot's rows. */
public final class ExpectedRedisWrites {
    private static final String LATEST = "latest";
    static final String TOTAL = "total";
    static final String CURRENT = "current";

    /** A result that is older than this and not in Redis is a discrepancy, rather than normal projector lag. */
    private static final long MAX_LAG_MILLIS = Duration.ofMinutes(1).toMillis();

    private final String prefix;
    private final Map<String, Metric> metrics = new HashMap<>();

    /** The metrics whose {@code ttl} or {@code keep} has changed. */
    private final Set<String> retentionChangedMetrics = new HashSet<>();

    /** The metrics that changed to or from sessions. Their results have no single order by recency. */
    private final Set<String> sessionChangedMetrics = new HashSet<>();

    /** If true, a retention policy may have been applied that the journal no longer contains. */
    private final boolean hasSupersededEpochs;

    private final long currentEpochFirstCheckpoint;
    private final RedisSnapshot snapshot;
    private final AuditCheckpoint auditCheckpoint;
    private final AuditReportBuilder reportBuilder;
    private final Set<TopicPartition> laggingPartitions = new HashSet<>();
    private final Map<String, long[]> maxAppliedSortKeys = new HashMap<>();
    private final ByteWriter row = new ByteWriter();

    public ExpectedRedisWrites(
            Pipeline pipeline,
            RedisSnapshot snapshot,
            AuditCheckpoint auditCheckpoint,
            AuditReportBuilder reportBuilder) {
        this.prefix = pipeline.redis().formatKeyPrefix(pipeline.name()) + ":metrics:";
        this.currentEpochFirstCheckpoint = auditCheckpoint.histories().getCurrentEpochFirstCheckpoint();
        for (MetricVersionHistory history : auditCheckpoint.histories().all()) {
            Metric metric = history.metric();
            if (history.isCurrent()) {
                metrics.put(metric.name(), metric);
                for (MetricVersionHistory past : auditCheckpoint.histories().findByName(metric.name())) {
                    past.versions().values().forEach(version -> compareWithPast(metric, version.metric()));
                }
            }
        }
        this.hasSupersededEpochs = auditCheckpoint.histories().isPruned()
                || auditCheckpoint.histories().epochs().stream().anyMatch(DefinitionEpoch::discardsCommittedOutput);
        this.snapshot = snapshot;
        this.auditCheckpoint = auditCheckpoint;
        this.reportBuilder = reportBuilder;
    }

    private void compareWithPast(Metric current, Metric past) {
        if (isSession(past) != isSession(current)) {
            sessionChangedMetrics.add(current.name());
        }
        if (sessionChangedMetrics.contains(current.name())
                || !Objects.equals(past.ttl(), current.ttl())
                || !past.retentionModes().equals(current.retentionModes())) {
            retentionChangedMetrics.add(current.name());
        }
    }

    private static boolean isSession(Metric metric) {
        return metric.window() instanceof WindowSpec.Session;
    }

    public void add(ConsumerRecord<byte[], byte[]> record, MetricRecord result) {
        Metric current = metrics.get(result.metric());
        long checkpoint = auditCheckpoint.getCheckpointId(record);
        // A record of the current epoch is stored under the current policy, which its headers carry. An earlier record
        // may have been stored under any past policy, so its keys may be absent or have any expiry.
        boolean changed = current == null || hasSupersededEpochs || retentionChangedMetrics.contains(result.metric());
        Metric applied = changed && checkpoint < currentEpochFirstCheckpoint ? null : current;
        Origin origin = classifyOrigin(record, checkpoint);
        String keyPrefix = prefix + result.metric() + ":";
        String group = ":" + result.dimensionValue();
        boolean total = result.windowStart() == null;
        long start = Objects.requireNonNullElse(result.windowStart(), 0L);
        long closed = result.closed() ? 1 : 0;
        long expiresAt = applied == null
                ? RedisKeyVersion.UNKNOWN_EXPIRY
                : computeExpiry(total ? null : applied.ttl(), record.timestamp());
        boolean keepsWindows = applied != null && applied.retentionModes().contains(Metric.RetentionMode.WINDOWS);
        if (result.isTrailing()) {
            RedisKeyVersion write = new RedisKeyVersion(
                    keyPrefix + CURRENT + group, origin, result.payload(), RedisKeyVersion.NO_EXPIRY, start);
            add(write, result.generation(), Objects.requireNonNull(result.windowEnd()), result.events());
            return;
        }
        if (total) {
            RedisKeyVersion write = new RedisKeyVersion(
                    keyPrefix + TOTAL + group, origin, result.payload(), RedisKeyVersion.NO_EXPIRY, start);
            add(write, result.generation(), result.events(), closed);
        } else if (keepsWindows || changed) {
            RedisKeyVersion write = new RedisKeyVersion(
                    keyPrefix + start + group,
                    origin,
                    result.payload(),
                    keepsWindows ? expiresAt : RedisKeyVersion.UNKNOWN_EXPIRY,
                    start);
            add(write, result.generation(), result.events(), closed);
        }
        ResultHeaderCheck.HeaderValues headers = ResultHeaderCheck.HeaderValues.of(record.headers());
        // A record that the outbox replays after an upgrade has the header of a later generation.
        long windowGeneration = Math.min(headers.windowGeneration(), result.generation());
        boolean keepsLatest = applied != null
                && applied.retentionModes().contains(Metric.RetentionMode.LATEST)
                && !sessionChangedMetrics.contains(result.metric());
        if (keepsLatest || changed) {
            // A session's start can decrease, so sessions are ordered by their end.
            long recency =
                    current != null && isSession(current) ? Objects.requireNonNullElse(result.windowEnd(), 0L) : start;
            String recordJson = result.payload() == null ? null : new String(record.value(), UTF_8);
            RedisKeyVersion write = new RedisKeyVersion(
                    keyPrefix + LATEST + group,
                    origin,
                    recordJson,
                    keepsLatest ? expiresAt : RedisKeyVersion.UNKNOWN_EXPIRY,
                    start);
            add(write, windowGeneration, recency, result.generation(), result.events(), -start, closed);
        }
        if (!total && result.closed()) {
            addLatest(
                    new RedisKeyVersion(keyPrefix + LATEST, origin, result.payload(), RedisKeyVersion.NO_EXPIRY, start),
                    result,
                    windowGeneration,
                    headers.correction());
        }
    }

    private static long computeExpiry(@Nullable Duration ttl, long timestamp) {
        return ttl == null || ttl.toMillis() > CheckpointProgress.MAX_TIME - timestamp
                ? RedisKeyVersion.NO_EXPIRY
                : timestamp + ttl.toMillis();
    }

    private void addLatest(RedisKeyVersion write, MetricRecord result, long windowGeneration, boolean correction) {
        byte[] group = result.dimensionValue().getBytes(UTF_8);
        long[] sortKey = new long[group.length + 5];
        sortKey[0] = windowGeneration;
        sortKey[1] = write.windowStart();
        // A backfill's withdrawal follows the result that it withdraws, and precedes every result of the new
        // generation.
        boolean withdrawal = correction && result.payload() == null && result.events() == 0;
        sortKey[2] = result.generation() - (withdrawal ? 1L : 0L);
        for (int i = 0; i < group.length; i++) {
            sortKey[3 + i] = 1L + Byte.toUnsignedInt(group[i]);
        }
        sortKey[sortKey.length - 1] = withdrawal ? Long.MAX_VALUE : result.events();
        if (Arrays.compare(sortKey, maxAppliedSortKeys.get(write.key())) > 0) {
            add(write, sortKey);
            if (write.origin() == Origin.APPLIED) {
                maxAppliedSortKeys.put(write.key(), sortKey);
            }
        }
    }

    private void add(RedisKeyVersion write, long... sortKey) {
        snapshot.sorter().add(write.write(row.clear(), sortKey));
    }

    private Origin classifyOrigin(ConsumerRecord<byte[], byte[]> record, long checkpoint) {
        TopicPartition partition = new TopicPartition(record.topic(), record.partition());
        Long appliedOffset = snapshot.appliedOffsets().get(partition);
        if (appliedOffset != null && record.offset() < appliedOffset) {
            return Origin.APPLIED;
        }
        if (checkpoint > auditCheckpoint.checkpointId()) {
            return Origin.AFTER_CHECKPOINT;
        }
        if ((appliedOffset == null
                        || record.timestamp() < auditCheckpoint.progress().writtenAtMillis() - MAX_LAG_MILLIS)
                && laggingPartitions.add(partition)) {
            reportBuilder.recordDiscrepancy(
                    CheckedOutput.REDIS,
                    Kind.BEHIND,
                    partition.toString(),
                    "Redis lacks the results from offset " + record.offset() + " on, written since "
                            + Instant.ofEpochMilli(record.timestamp()) + ". Is the projector running?");
        } else if (!laggingPartitions.contains(partition)) {
            reportBuilder.recordUnverifiable(UnverifiableReason.NOT_PROJECTED);
        }
        return Origin.PENDING;
    }
}
