package io.eventd.redis.batch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.LatestResult;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.RetentionPolicy;
import io.eventd.kafka.ConsumerRecordAdapter;
import io.eventd.redis.store.RedisChannels;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.StoredOffsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The argument of one call of {@code apply.lua}: results, and the updates of the offsets hash that commit with them.
 */
public final class WriteBatch {
    /**
     * The more sorted groups one ZADD inserts, the fewer cache misses each has. But a script blocks all other clients,
     * and Lua cannot pass more than about 8,000 arguments to a command, of which a result takes two.
     */
    public static final int MAX_RESULTS = 3000;

    private static final int MAX_BYTES = 1 << 20;

    public enum Kind {
        /** New results, with their records for the results channel. */
        PUBLISH,
        /** New results without those records. The script rejects the batch if the channel has a subscriber. */
        NO_SUBSCRIBERS,
        /** Results that were applied before. They are not published, and they overwrite equal versions. */
        REPLAY
    }

    /** An update of a field of the offsets hash. The empty string stands for an absent field. */
    private record FieldCompareAndSet(String field, String expected, String value) {}

    /** The batch that a metric's last record was added to, and that record's {@code checkpoint} header. */
    @SuppressWarnings("ArrayRecordComponent") // Instances are never compared.
    private record OpenBatch(MetricBatch batch, byte @Nullable [] checkpointHeader) {}

    private final RedisKeys keys;
    private final RedisChannels channels;
    private final RetentionPolicies policies;
    private final Kind kind;
    private final List<MetricBatch> metricBatches = new ArrayList<>();
    private final Map<String, OpenBatch> openBatches = new HashMap<>();
    private final List<FieldCompareAndSet> offsetUpdates = new ArrayList<>();
    private int resultCount;
    private long byteCount;
    private long minWatermarkCheckpointId;

    public WriteBatch(RedisKeys keys, RedisChannels channels, RetentionPolicies policies, Kind kind) {
        this.keys = keys;
        this.channels = channels;
        this.policies = policies;
        this.kind = kind;
    }

    public RetentionPolicies policies() {
        return policies;
    }

    public boolean isFull() {
        return resultCount >= MAX_RESULTS || byteCount >= MAX_BYTES;
    }

    /**
     * Adds the next record of its partition. Returns false, and adds nothing, if the record is unparsable. A tombstone
     * deletes a trailing result, because compaction may have removed the retraction before it. Any other is ignored.
     */
    public boolean add(ConsumerRecord<byte[], byte[]> source) {
        ParsedResultRecord result =
                source.value() == null ? ParsedResultRecord.parseTombstone(source) : ParsedResultRecord.parse(source);
        if (result != null) {
            prepareMetricBatch(source, result).add(result, source.partition());
            countResult(result);
        }
        return result != null || source.value() == null;
    }

    /**
     * Adds a record that may be older than those already applied. An unparsable one is ignored. Running totals and
     * trailing results must be applied in offset order, and no policy affects their own keys, so those are left out. A
     * result that expires before {@code expiryCutoff} is only a candidate for the metric's {@code latest} key.
     */
    public void addOutOfOrder(ConsumerRecord<byte[], byte[]> source, long expiryCutoff) {
        ParsedResultRecord result = source.value() == null ? null : ParsedResultRecord.parse(source);
        if (result == null || result.record().isTrailing()) {
            return;
        }
        MetricBatch metricBatch = prepareMetricBatch(source, result);
        if (result.computeExpiry(metricBatch.policy()) < expiryCutoff) {
            metricBatch.offerAsLatest(result);
            return;
        }
        if (result.record().windowStart() == null) {
            metricBatch.offerAsGroupLatest(result);
        } else {
            metricBatch.add(result, source.partition());
        }
        countResult(result);
    }

    /** Also invalidates {@code closed-through} if {@code result} belongs to a rollback. */
    private MetricBatch prepareMetricBatch(ConsumerRecord<byte[], byte[]> source, ParsedResultRecord result) {
        if (result.isRetractionByGeneration() && !result.correction()) {
            invalidateWatermarkBefore(parseCheckpointId(source));
        }
        return selectMetricBatch(source, result.record());
    }

    private void countResult(ParsedResultRecord result) {
        resultCount++;
        byteCount += result.json().length;
    }

    /** Adds a record only as a candidate for its metric's {@code latest} key. An unparsable one is ignored. */
    public void offerAsLatest(LatestResult archived) {
        ParsedResultRecord result = ParsedResultRecord.parse(archived);
        if (result != null) {
            RetentionPolicy policy = policies.selectPolicy(result.record(), _ -> null);
            appendMetricBatch(result.record().metric(), policy).offerAsLatest(result);
        }
    }

    /**
     * Makes the script delete {@code closed-through} if it comes from a checkpoint before {@code checkpointId}, and
     * keeps every projector from setting it from such a checkpoint again.
     */
    public void invalidateWatermarkBefore(long checkpointId) {
        minWatermarkCheckpointId = Math.max(minWatermarkCheckpointId, checkpointId);
    }

    /** Makes the script remove expired index entries of every metric, including those with no results in this batch. */
    public void pruneAllMetrics() {
        policies.byMetric().forEach((metric, policy) -> {
            if (!openBatches.containsKey(metric)) {
                appendMetricBatch(metric, policy);
            }
        });
    }

    /** The batch applies only if {@code field} of the offsets hash holds {@code expected}. */
    public void compareAndSet(String field, String expected, String value) {
        offsetUpdates.add(new FieldCompareAndSet(field, expected, value));
    }

    public byte[] serialize() {
        MessagePackWriter out = new MessagePackWriter();
        out.writeMapHeader(12);
        out.writeEntry("offsets_key", keys.offsetsKey());
        out.writeEntry("results_channel", channels.resultsChannel());
        out.writeEntry("changes_channel", channels.changesChannel());
        out.writeString("is_cluster").writeBoolean(channels.isCluster());
        out.writeEntry("change_sequence_field", StoredOffsets.CHANGE_SEQUENCE_FIELD);
        out.writeString("watermark").writeMapHeader(4).writeEntry("key", keys.watermarkKey());
        out.writeEntry("by_metric_key", keys.metricWatermarksKey());
        out.writeEntry("checkpoint_field", StoredOffsets.WATERMARK_CHECKPOINT_FIELD);
        out.writeString("min_checkpoint").writeLong(minWatermarkCheckpointId);
        out.writeString("never").writeDecimalString(RetentionPolicies.NEVER);
        out.writeString("replay").writeBoolean(kind == Kind.REPLAY);
        out.writeString("expects_no_subscribers").writeBoolean(kind == Kind.NO_SUBSCRIBERS);

        Map<String, String> keyTypes = new HashMap<>(Map.of(keys.offsetsKey(), "hash"));
        metricBatches.forEach(metricBatch -> metricBatch.collectKeyTypes(keyTypes));
        out.writeString("key_types").writeMapHeader(keyTypes.size());
        keyTypes.forEach(out::writeEntry);

        out.writeColumn("offset_updates", offsetUpdates, update -> {
            out.writeMapHeader(3).writeEntry("field", update.field());
            out.writeEntry("expected", update.expected()).writeEntry("value", update.value());
        });
        out.writeColumn("metrics", metricBatches, metricBatch -> metricBatch.serialize(out, kind == Kind.PUBLISH));
        return out.toByteArray();
    }

    /**
     * A metric's policy is constant within a checkpoint, so the headers are decoded only when the checkpoint changes.
     */
    private MetricBatch selectMetricBatch(ConsumerRecord<byte[], byte[]> source, MetricRecord record) {
        byte[] checkpointHeader = ConsumerRecordAdapter.findHeader(source, CommitMarker.CHECKPOINT_HEADER);
        OpenBatch open = openBatches.get(record.metric());
        if (open != null && Arrays.equals(open.checkpointHeader(), checkpointHeader)) {
            return open.batch();
        }
        RetentionPolicy policy = policies.selectPolicy(record, name -> ConsumerRecordAdapter.findHeader(source, name));
        MetricBatch metricBatch = open != null && open.batch().policy().equals(policy)
                ? open.batch()
                : appendMetricBatch(record.metric(), policy);
        openBatches.put(record.metric(), new OpenBatch(metricBatch, checkpointHeader));
        return metricBatch;
    }

    /** Returns 0 if the record has no {@code checkpoint} header. */
    private static long parseCheckpointId(ConsumerRecord<byte[], byte[]> source) {
        byte[] header = ConsumerRecordAdapter.findHeader(source, CommitMarker.CHECKPOINT_HEADER);
        return header == null ? 0 : Long.parseLong(new String(header, US_ASCII));
    }

    private MetricBatch appendMetricBatch(String metric, RetentionPolicy policy) {
        MetricBatch metricBatch = new MetricBatch(metric, policy, policies.computeFencingToken(metric, policy), keys);
        metricBatches.add(metricBatch);
        return metricBatch;
    }
}
