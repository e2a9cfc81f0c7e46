package io.eventd.redis.batch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.eventd.core.journal.CommitMarker;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.ResultHeaders;
import io.eventd.core.result.RetentionPolicy;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A snapshot of the configured retention policy of every known metric.
 *
 * @param maxTtlMillis the greatest {@code ttl} of the current windowed metrics
 * @param firstCheckpointId the first checkpoint of the epoch that these policies belong to
 * @param revision 0 until the journal has been read, and then incremented whenever {@code byMetric} changes
 */
public record RetentionPolicies(
        Map<String, RetentionPolicy> byMetric, long maxTtlMillis, long firstCheckpointId, int revision) {
    /** The expiry time and the TTL of a key that never expires. A Lua number represents it exactly. */
    static final long NEVER = 1L << 52;

    static final long MIN_DEFAULT_TTL_MILLIS = Duration.ofMinutes(5).toMillis();

    private static final Logger LOG = LoggerFactory.getLogger(RetentionPolicies.class);
    private static final Set<String> LOGGED_UNKNOWN_METRICS = ConcurrentHashMap.newKeySet();
    private static final int DEFAULT_TTL_WINDOW_COUNT = 5;

    /** The tolerated skew between the wall clocks of the aggregator, the projector and Redis. */
    private static final long MAX_CLOCK_SKEW_MILLIS = Duration.ofMinutes(1).toMillis();

    public boolean includesJournal() {
        return revision > 0;
    }

    /** Returns the Kafka timestamp before which every windowed result has expired; negative if some never expire. */
    public long computeRetentionCutoff() {
        return computeExpiryCutoff() - maxTtlMillis;
    }

    /** Returns the latest expiry time that has passed on every wall clock. */
    public static long computeExpiryCutoff() {
        return System.currentTimeMillis() - MAX_CLOCK_SKEW_MILLIS;
    }

    /**
     * Returns the policy in the record's headers, unless an upgrade has superseded it or there is none. Then the
     * configured policy applies, or the pipeline file's defaults if the metric is unknown.
     */
    RetentionPolicy selectPolicy(MetricRecord record, Function<String, byte @Nullable []> headers) {
        RetentionPolicy fromHeaders = ResultHeaders.decodePolicy(headers);
        RetentionPolicy configured = byMetric.get(record.metric());
        if (configured != null
                && (fromHeaders == null || precedesEpoch(headers.apply(CommitMarker.CHECKPOINT_HEADER)))) {
            return configured;
        }
        return fromHeaders != null ? fromHeaders : createDefaultPolicy(record);
    }

    /**
     * Returns the token that is stored with results written under {@code policy}. A projector deletes a metric's stale
     * keys only if its {@code firstCheckpointId} is at least the stored token. A policy that differs from the
     * configured one belongs to a later epoch, so it also fences this projector until it has read that epoch from the
     * journal.
     */
    long computeFencingToken(String metric, RetentionPolicy policy) {
        return policy.equals(byMetric.get(metric)) ? firstCheckpointId : firstCheckpointId + 1;
    }

    private boolean precedesEpoch(byte @Nullable [] checkpointHeader) {
        return checkpointHeader != null && Long.parseLong(new String(checkpointHeader, US_ASCII)) < firstCheckpointId;
    }

    private static RetentionPolicy createDefaultPolicy(MetricRecord record) {
        if (LOGGED_UNKNOWN_METRICS.add(record.metric())) {
            LOG.warn(
                    "Results of metric {} have no ttl and keep headers, and the metric is in neither the journal nor"
                            + " the pipeline file. They are stored with the default ttl and keep.",
                    record.metric());
        }
        long windowMillis = record.windowStart() == null || record.windowEnd() == null
                ? 0
                : Math.min(NEVER, record.windowEnd() - record.windowStart());
        Duration ttl = Duration.ofMillis(Math.max(MIN_DEFAULT_TTL_MILLIS, DEFAULT_TTL_WINDOW_COUNT * windowMillis));
        return new RetentionPolicy(ttl, true, false, false);
    }

    static long getTtlMillis(RetentionPolicy policy) {
        return policy.ttl() == null ? NEVER : Math.min(NEVER, policy.ttl().toMillis());
    }
}
