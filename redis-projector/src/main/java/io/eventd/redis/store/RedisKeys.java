package io.eventd.redis.store;

import io.eventd.core.config.Pipeline;
import java.util.regex.Pattern;

/**
 * The names of a pipeline's keys. Pipeline and metric names contain no colon and the group is always the
 * last segment, so no group value can make two keys collide.
 *
 * @param prefix the pipeline's name, which is in braces in a Redis Cluster
 */
public record RedisKeys(String prefix) {
    /** The field of {@link #metadataKey} that holds the record behind {@link #latestKey}. */
    public static final String LATEST_RECORD_FIELD = "latest-record";

    /** The field of {@link #metadataKey} that holds the {@link VersionCodec#encodeMetricLatestVersion} of that record. */
    public static final String LATEST_VERSION_FIELD = "latest-rank";

    public static final String DIMENSION_FIELD_PREFIX = "dimension:";

    /**
     * A field of a window's {@link #versionsKey}: the least expiry that any of its results has had, or 0 if that is unknown.
     * No group has this name, because a group's {@code %} is escaped.
     */
    public static final String MIN_EXPIRY_FIELD = "%min-expiry";

    private static final String NAMESPACE_PATTERN = "(?:total|current|latest|-?\\d+)";

    /** Matches what follows the prefix in every key of this class. */
    private static final Pattern OWN_KEY_SUFFIX = Pattern.compile(
            String.join(
                    "|",
                    ":metrics:[^:]+:(?:latest|" + NAMESPACE_PATTERN + ":.*)",
                    ":index:[^:]+:(?:windows|groups:" + NAMESPACE_PATTERN + ")",
                    ":state:[^:]+:(?:facts|expiries:(?:windows|latest)|versions:" + NAMESPACE_PATTERN + ")",
                    ":state:(?:offsets|write-error)",
                    ":(?:status|closed-through|closed-through-by-metric)"),
            Pattern.DOTALL);

    public static RedisKeys of(Pipeline pipeline) {
        return new RedisKeys(pipeline.redis().formatKeyPrefix(pipeline.name()));
    }

    /** Returns false for the keys of other pipelines, and for an application's keys with the same prefix. */
    public boolean isOwnKey(String key) {
        return key.startsWith(prefix)
                && OWN_KEY_SUFFIX.matcher(key.substring(prefix.length())).matches();
    }

    public String resultKey(String metric, ResultNamespace namespace, String dimensionValue) {
        return resultKeyPrefix(metric) + namespace + ":" + dimensionValue;
    }

    public String resultKeyPrefix(String metric) {
        return prefix + ":metrics:" + metric + ":";
    }

    public String latestKey(String metric) {
        return resultKeyPrefix(metric) + ResultNamespace.LATEST;
    }

    public String watermarkKey() {
        return prefix + ":closed-through";
    }

    /** A hash with each metric's own {@code closed-through}. It is withheld and deleted together with that key. */
    public String metricWatermarksKey() {
        return prefix + ":closed-through-by-metric";
    }

    /** The JSON of a {@link StatusReport}. */
    public String statusKey() {
        return prefix + ":status";
    }

    /** A sorted set of a metric's window starts. The score is the window start. */
    public String windowIndexKey(String metric) {
        return prefix + ":index:" + metric + ":windows";
    }

    /** A sorted set of groups. All scores are 0, so the order is lexicographic. */
    public String groupIndexKey(String metric, ResultNamespace namespace) {
        return groupIndexKeyPrefix(metric) + namespace;
    }

    public String groupIndexKeyPrefix(String metric) {
        return prefix + ":index:" + metric + ":groups:";
    }

    /** The hash that {@link StoredOffsets} reads. */
    public String offsetsKey() {
        return prefix + ":state:offsets";
    }

    /** The reply with which Redis recently rejected a batch. It expires within seconds. */
    public String writeErrorKey() {
        return prefix + ":state:write-error";
    }

    /**
     * A key that never exists. A write that requires it to exist tests whether Redis accepts writes. A cluster node
     * rejects every command that names it while the slot is being migrated.
     */
    public String writeProbeKey() {
        return prefix + ":state:write-probe";
    }

    public String versionsKey(String metric, ResultNamespace namespace) {
        return versionsKeyPrefix(metric) + namespace;
    }

    public String versionsKeyPrefix(String metric) {
        return prefix + ":state:" + metric + ":versions:";
    }

    public String windowExpiriesKey(String metric) {
        return prefix + ":state:" + metric + ":expiries:windows";
    }

    public String groupExpiriesKey(String metric) {
        return prefix + ":state:" + metric + ":expiries:latest";
    }

    /**
     * A hash with each generation's {@code dimension}, the record of {@link #latestKey}, and the first checkpoint of
     * the newest known retention policy.
     */
    public String metadataKey(String metric) {
        return prefix + ":state:" + metric + ":facts";
    }

    /**
     * A field of the running totals' {@link #versionsKey}: the first offset of {@code partition} that was applied to that
     * hash. No group has this name, because a group's {@code %} is escaped.
     */
    public static String appliedRangeStartField(long partition) {
        return "%applied-from:" + partition;
    }

    /** The field with the offset up to which retractions have deleted versions. See {@link #appliedRangeStartField}. */
    public static String appliedRangeEndField(long partition) {
        return "%applied-to:" + partition;
    }

    public static String dimensionField(int generation) {
        return DIMENSION_FIELD_PREFIX + generation;
    }
}
