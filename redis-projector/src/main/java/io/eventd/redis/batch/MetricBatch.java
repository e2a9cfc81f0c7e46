package io.eventd.redis.batch;

import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.RetentionPolicy;
import io.eventd.redis.batch.NamespaceBatch.Kind;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import io.eventd.redis.store.VersionCodec;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The results of a {@link WriteBatch} that share a metric and a retention policy, grouped by namespace. */
final class MetricBatch {
    private final String metric;
    private final RetentionPolicy policy;
    private final long fencingToken;
    private final RedisKeys keys;
    private final Map<NamespaceBatch.Key, NamespaceBatch> namespaces = new LinkedHashMap<>();
    private final Map<Integer, String> dimensionsByGeneration = new HashMap<>();
    private final VersionCodec versionCodec = new VersionCodec();
    private @Nullable ParsedResultRecord metricLatest;

    /** See {@link RetentionPolicies#computeFencingToken} for {@code fencingToken}. */
    MetricBatch(String metric, RetentionPolicy policy, long fencingToken, RedisKeys keys) {
        this.metric = metric;
        this.policy = policy;
        this.fencingToken = fencingToken;
        this.keys = keys;
    }

    RetentionPolicy policy() {
        return policy;
    }

    void add(ParsedResultRecord result, int partition) {
        MetricRecord record = result.record();
        if (!result.isTombstone()) {
            dimensionsByGeneration.putIfAbsent(record.generation(), record.dimension());
        }
        if (record.isTrailing()) {
            addTo(Kind.TRAILING, 0, result);
            return;
        }
        if (record.windowStart() == null) {
            addTo(Kind.TOTAL, partition, result);
        } else if (policy.keepsWindows()) {
            addTo(Kind.WINDOW, record.windowStart(), result);
        }
        offerAsGroupLatest(result);
        offerAsLatest(result);
    }

    void offerAsGroupLatest(ParsedResultRecord result) {
        if (policy.keepsLatest()) {
            addTo(result.record().windowStart() == null ? Kind.LATEST_TOTAL : Kind.LATEST_WINDOW, 0, result);
        }
    }

    private void addTo(Kind kind, long qualifier, ParsedResultRecord result) {
        namespaces
                .computeIfAbsent(
                        new NamespaceBatch.Key(kind, qualifier), key -> new NamespaceBatch(key, metric, policy, keys))
                .add(result);
    }

    /** A backfill's withdrawal of one group must not hide the backfill's results for the others. */
    void offerAsLatest(ParsedResultRecord candidate) {
        ParsedResultRecord result = candidate.correction() && candidate.isRetractionByGeneration()
                ? candidate.toPreviousGeneration()
                : candidate;
        MetricRecord record = result.record();
        if (record.closed()
                && record.windowStart() != null
                && (metricLatest == null || ParsedResultRecord.METRIC_LATEST_ORDER.compare(result, metricLatest) > 0)) {
            metricLatest = result;
        }
    }

    /** Adds the keys whose Redis type the script must check before it writes. */
    void collectKeyTypes(Map<String, String> keyTypes) {
        keyTypes.put(keys.metadataKey(metric), "hash");
        keyTypes.put(keys.windowIndexKey(metric), "zset");
        keyTypes.put(keys.windowExpiriesKey(metric), "zset");
        keyTypes.put(keys.groupExpiriesKey(metric), "zset");
        keyTypes.put(keys.versionsKey(metric, ResultNamespace.LATEST), "hash");
        keyTypes.put(keys.groupIndexKey(metric, ResultNamespace.LATEST), "zset");
        namespaces.values().forEach(namespace -> namespace.collectKeyTypes(keyTypes));
    }

    void serialize(MessagePackWriter out, boolean publish) {
        out.writeMapHeader(8).writeEntry("name", metric).writeEntry("metadata_key", keys.metadataKey(metric));
        out.writeString("fencing_token").writeLong(fencingToken);

        out.writeString("window_index").writeMapHeader(2);
        out.writeEntry("expiries_key", keys.windowExpiriesKey(metric));
        out.writeEntry("index_key", keys.windowIndexKey(metric));

        out.writeString("latest_index").writeMapHeader(3);
        out.writeEntry("expiries_key", keys.groupExpiriesKey(metric));
        out.writeEntry("index_key", keys.groupIndexKey(metric, ResultNamespace.LATEST));
        out.writeEntry("versions_key", keys.versionsKey(metric, ResultNamespace.LATEST));

        out.writeString("dimensions").writeArrayHeader(2 * dimensionsByGeneration.size());
        dimensionsByGeneration.forEach(
                (generation, dimension) -> out.writeEntry(RedisKeys.dimensionField(generation), dimension));

        out.writeColumn(
                "namespaces",
                namespaces.values().stream()
                        .sorted(Comparator.comparing(NamespaceBatch::getKind))
                        .toList(),
                namespace -> namespace.serialize(out, publish));

        out.writeString("latest");
        if (metricLatest == null) {
            out.writeBoolean(false);
        } else {
            out.writeMapHeader(4).writeEntry("key", keys.latestKey(metric));
            out.writeEntry("value", metricLatest.getStoredPayload());
            out.writeString("version")
                    .writeString(versionCodec.encodeMetricLatestVersion(
                            metricLatest.record(), metricLatest.windowGeneration()));
            out.writeString("record").writeString(metricLatest.json());
        }
    }
}
