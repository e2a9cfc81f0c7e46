package io.eventd.redis.batch;

import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.RetentionPolicy;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import io.eventd.redis.store.VersionCodec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The results of a {@link MetricBatch} that {@code apply.lua} writes to one namespace, as parallel arrays. */
final class NamespaceBatch {
    /** The version that makes the script delete a result whatever its stored version. */
    private static final String TOMBSTONE = "";

    private static final int COMMON_FIELD_COUNT = 9;

    /** Selects the script's function. The namespaces of a metric are written in this order. */
    enum Kind {
        TRAILING,
        WINDOW,
        TOTAL,
        LATEST_WINDOW,
        LATEST_TOTAL
    }

    /**
     * What the results of one instance share.
     *
     * @param qualifier the start of a {@link Kind#WINDOW}, the Kafka partition of a {@link Kind#TOTAL}, or else 0
     */
    record Key(Kind kind, long qualifier) {}

    private final Key key;
    private final String metric;
    private final RetentionPolicy policy;
    private final RedisKeys keys;
    private final ResultNamespace namespace;
    private final List<ParsedResultRecord> results = new ArrayList<>();
    private final VersionCodec versionCodec = new VersionCodec();
    private boolean hasRetractions;
    private long minExpiry = Long.MAX_VALUE;
    private long maxExpiry;

    NamespaceBatch(Key key, String metric, RetentionPolicy policy, RedisKeys keys) {
        this.key = key;
        this.metric = metric;
        this.policy = policy;
        this.keys = keys;
        namespace = switch (key.kind()) {
            case TRAILING -> ResultNamespace.CURRENT;
            case WINDOW -> ResultNamespace.ofWindow(key.qualifier());
            case TOTAL -> ResultNamespace.TOTAL;
            case LATEST_WINDOW, LATEST_TOTAL -> ResultNamespace.LATEST;
        };
    }

    Kind getKind() {
        return key.kind();
    }

    void add(ParsedResultRecord result) {
        results.add(result);
        hasRetractions |= result.record().payload() == null;
        long expiry = result.computeExpiry(policy);
        minExpiry = Math.min(minExpiry, expiry);
        maxExpiry = Math.max(maxExpiry, expiry);
    }

    void collectKeyTypes(Map<String, String> keyTypes) {
        keyTypes.put(keys.versionsKey(metric, namespace), "hash");
        keyTypes.put(keys.groupIndexKey(metric, namespace), "zset");
        if (key.kind() == Kind.LATEST_TOTAL) {
            keyTypes.put(keys.versionsKey(metric, ResultNamespace.TOTAL), "hash");
        }
    }

    void serialize(MessagePackWriter out, boolean publish) {
        // A record that is stored in two namespaces is published once.
        boolean hasRecords = publish
                && key.kind() != Kind.LATEST_TOTAL
                && !(key.kind() == Kind.LATEST_WINDOW && policy.keepsWindows());
        long firstOffset = results.getFirst().offset();
        long lastOffset = results.getLast().offset();
        // The script needs a group's versions to be adjacent and in order; the sort is stable. Sorted insertion into
        // the group index is also faster.
        results.sort(Comparator.comparing(result -> result.record().dimensionValue()));

        int fieldCount = COMMON_FIELD_COUNT + (hasRecords ? 1 : 0);
        switch (key.kind()) {
            case TRAILING, LATEST_WINDOW -> out.writeMapHeader(fieldCount);
            case WINDOW -> {
                out.writeMapHeader(fieldCount + 4);
                out.writeString("has_retractions").writeBoolean(hasRetractions);
                out.writeEntry("min_expiry_field", RedisKeys.MIN_EXPIRY_FIELD);
                out.writeString("min_expiry").writeDecimalString(minExpiry);
                out.writeString("max_expiry").writeDecimalString(maxExpiry);
            }
            case TOTAL -> {
                out.writeMapHeader(fieldCount + 5);
                out.writeEntry("range_start_field", RedisKeys.appliedRangeStartField(key.qualifier()));
                out.writeEntry("range_end_field", RedisKeys.appliedRangeEndField(key.qualifier()));
                out.writeString("first_offset").writeLong(firstOffset);
                out.writeString("last_offset").writeLong(lastOffset);
                out.writeColumn("offsets", results, result -> out.writeLong(result.offset()));
            }
            case LATEST_TOTAL ->
                out.writeMapHeader(fieldCount + 1)
                        .writeEntry("total_versions_key", keys.versionsKey(metric, ResultNamespace.TOTAL));
        }
        out.writeEntry("kind", key.kind().name()).writeEntry("name", namespace.toString());
        out.writeEntry("result_key_prefix", keys.resultKey(metric, namespace, ""));
        out.writeEntry("versions_key", keys.versionsKey(metric, namespace));
        out.writeEntry("group_index_key", keys.groupIndexKey(metric, namespace));
        out.writeColumn(
                "groups", results, result -> out.writeString(result.record().dimensionValue()));
        out.writeColumn("versions", results, result -> writeVersion(out, result));
        out.writeColumn("values", results, result -> writeValue(out, result));
        out.writeColumn("expiries", results, result -> out.writeDecimalString(result.computeExpiry(policy)));
        if (hasRecords) {
            out.writeColumn("records", results, result -> out.writeString(result.json()));
        }
    }

    private void writeVersion(MessagePackWriter out, ParsedResultRecord result) {
        MetricRecord record = result.record();
        if (result.isTombstone()) {
            out.writeString(TOMBSTONE);
            return;
        }
        out.writeString(
                switch (key.kind()) {
                    case TRAILING -> versionCodec.encodeTrailingVersion(record);
                    case WINDOW, TOTAL -> versionCodec.encodeResultVersion(record, result.correction());
                    case LATEST_WINDOW, LATEST_TOTAL ->
                        versionCodec.encodeGroupLatestVersion(
                                record, result.windowGeneration(), policy.session(), result.correction());
                });
    }

    private void writeValue(MessagePackWriter out, ParsedResultRecord result) {
        if (namespace.equals(ResultNamespace.LATEST) && result.record().payload() != null) {
            out.writeString(result.json());
        } else {
            out.writeString(result.getStoredPayload());
        }
    }
}
