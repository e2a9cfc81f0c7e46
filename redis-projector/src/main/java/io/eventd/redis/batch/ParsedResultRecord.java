package io.eventd.redis.batch;

import static io.eventd.redis.batch.RetentionPolicies.NEVER;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.journal.LatestResult;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.ResultHeaders;
import io.eventd.core.result.RetentionPolicy;
import io.eventd.kafka.ConsumerRecordAdapter;
import io.eventd.redis.store.VersionCodec;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** A parsed result, with its original JSON, and the offset, timestamp and {@link ResultHeaders} of its Kafka record. */
@SuppressWarnings("ArrayRecordComponent") // Instances are never compared, and a defensive copy would be costly.
record ParsedResultRecord(
        MetricRecord record, byte[] json, long offset, long timestamp, int windowGeneration, boolean correction) {
    /** The value that makes the script delete a result's key. */
    private static final String RETRACTED = "";

    /** Exceeds the duration of a rebuild. It counts from the write, so that each rebuild stores the version again. */
    private static final long RETRACTED_TOTAL_TTL_MILLIS = Duration.ofDays(1).toMillis();

    /** The order of {@link VersionCodec#encodeMetricLatestVersion}, for closed results. */
    static final Comparator<ParsedResultRecord> METRIC_LATEST_ORDER = Comparator.comparingInt(
                    ParsedResultRecord::windowGeneration)
            .thenComparing(
                    ParsedResultRecord::record,
                    Comparator.comparing(MetricRecord::windowStart)
                            .thenComparingInt(MetricRecord::generation)
                            .thenComparing(record -> record.dimensionValue().getBytes(UTF_8), Arrays::compareUnsigned)
                            .thenComparingLong(MetricRecord::events));

    /** Returns a tombstone as a retraction with no JSON, or null unless its key is that of a trailing result. */
    static @Nullable ParsedResultRecord parseTombstone(ConsumerRecord<byte[], byte[]> source) {
        MetricRecord retraction = MetricRecord.parseTombstone(source.key(), source.timestamp());
        return retraction == null
                ? null
                : new ParsedResultRecord(retraction, new byte[0], source.offset(), source.timestamp(), 0, false);
    }

    /**
     * Returns epoch milliseconds. A window's TTL counts from the Kafka timestamp, so a replay revives no expired result.
     * If a metric has had windows, the retraction of a total expires too: until then, its version keeps a record of those
     * windows from becoming the group's latest.
     */
    long computeExpiry(RetentionPolicy policy) {
        if (record.windowStart() != null) {
            return Math.clamp(Math.min(timestamp, NEVER) + RetentionPolicies.getTtlMillis(policy), 1, NEVER);
        }
        return record.payload() == null && windowGeneration > 0
                ? System.currentTimeMillis() + RETRACTED_TOTAL_TTL_MILLIS
                : NEVER;
    }

    String getStoredPayload() {
        return Objects.requireNonNullElse(record.payload(), RETRACTED);
    }

    /**
     * Returns true if a new generation retracts a closed result of an earlier one. That is the last step of a backfill if the
     * record is a correction, and otherwise the first step of a rollback.
     */
    boolean isRetractionByGeneration() {
        return record.payload() == null && record.closed() && record.events() == 0;
    }

    /** Returns a copy with the greatest version of the previous generation. */
    ParsedResultRecord toPreviousGeneration() {
        return new ParsedResultRecord(
                new MetricRecord(
                        record.metric(),
                        record.dimension(),
                        record.dimensionValue(),
                        record.windowStart(),
                        record.windowEnd(),
                        record.closed(),
                        record.generation() - 1,
                        Long.MAX_VALUE,
                        record.payload()),
                json,
                offset,
                timestamp,
                windowGeneration,
                correction);
    }

    boolean isTombstone() {
        return json.length == 0;
    }

    /** Returns null if the value is not a record that the aggregator could have written. */
    static @Nullable ParsedResultRecord parse(ConsumerRecord<byte[], byte[]> source) {
        MetricRecord record = parseValid(source.value());
        if (record == null) {
            return null;
        }
        int windowGeneration = ResultHeaders.decodeWindowGeneration(
                ConsumerRecordAdapter.findHeader(source, ResultHeaders.WINDOW_GENERATION), record.generation());
        boolean correction = source.headers().lastHeader(ResultHeaders.CORRECTION) != null;
        return new ParsedResultRecord(
                record, source.value(), source.offset(), source.timestamp(), windowGeneration, correction);
    }

    static @Nullable ParsedResultRecord parse(LatestResult archived) {
        byte[] json = archived.recordJson().getBytes(UTF_8);
        MetricRecord record = parseValid(json);
        return record == null
                ? null
                : new ParsedResultRecord(record, json, 0, 0, archived.windowGeneration(), archived.correction());
    }

    private static @Nullable MetricRecord parseValid(byte[] json) {
        try {
            MetricRecord record = MetricRecord.parse(json);
            boolean valid = record.metric().indexOf(':') < 0
                    && (record.windowStart() == null || record.windowEnd() != null)
                    && (record.payload() == null || record.payload().startsWith("{"))
                    && VersionCodec.canEncode(record);
            return valid ? record : null;
        } catch (JacksonException | IndexOutOfBoundsException _) {
            return null;
        }
    }
}
