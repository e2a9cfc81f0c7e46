package io.eventd.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.journal.LatestResult;
import io.eventd.core.stored.JournalCodec;
import io.eventd.kafka.JournalState;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.StoredOffsets;
import io.eventd.redis.store.VersionCodec;
import io.lettuce.core.KeyValue;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets a metric's {@code latest} key survive a rebuild. The key never expires, but the results topic deletes its
 * record. A result that has stayed the latest for a whole interval is therefore copied to the journal.
 */
final class LatestResultArchiver {
    static final Duration INTERVAL = Duration.ofHours(1);

    private static final Logger LOG = LoggerFactory.getLogger(LatestResultArchiver.class);

    private final RedisContext context;
    private final LongSupplier clockMillis;
    private final Map<String, String> previousRecordsByMetric = new HashMap<>();
    private long nextArchiveMillis = Long.MIN_VALUE;

    /** The time of the last rebuild after which the results were restored; null before the first restore. */
    private @Nullable String restoredRebuildTime;

    LatestResultArchiver(RedisContext context, LongSupplier clockMillis) {
        this.context = context;
        this.clockMillis = clockMillis;
    }

    /** Applies the archived results at the start and after each rebuild. None replaces a newer result. */
    void restoreIfRebuilt(JournalState journal, StoredOffsets stored) {
        String rebuildTime = stored.getField(StoredOffsets.REBUILT_AT_FIELD);
        if (rebuildTime.equals(restoredRebuildTime)) {
            return;
        }
        for (LatestResult result : journal.getLatestResults().values()) {
            WriteBatch batch = context.createBatch(WriteBatch.Kind.REPLAY);
            batch.offerAsLatest(result);
            context.applyBatch(batch);
        }
        restoredRebuildTime = rebuildTime;
    }

    void archiveIfDue(JournalState journal, Iterable<String> metrics) {
        if (clockMillis.getAsLong() < nextArchiveMillis) {
            return;
        }
        nextArchiveMillis = clockMillis.getAsLong() + INTERVAL.toMillis();
        for (String metric : metrics) {
            List<KeyValue<String, String>> fields = context.redis()
                    .commands()
                    .hmget(
                            context.keys().metadataKey(metric),
                            RedisKeys.LATEST_RECORD_FIELD,
                            RedisKeys.LATEST_VERSION_FIELD);
            String json = fields.getFirst().hasValue() ? fields.getFirst().getValue() : null;
            if (json != null && json.equals(previousRecordsByMetric.put(metric, json))) {
                String version = fields.getLast().getValue();
                LatestResult result = new LatestResult(
                        metric,
                        json,
                        VersionCodec.decodeWindowGeneration(version),
                        VersionCodec.isBackfillRetraction(version));
                if (!result.equals(journal.getLatestResults().get(metric))) {
                    writeToJournal(result);
                }
            }
        }
    }

    /** A failed write is repeated in the next interval. */
    @SuppressWarnings("FutureReturnValueIgnored") // Closing the producer waits for the callback.
    private void writeToJournal(LatestResult result) {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                context.pipeline().journalTopic(),
                result.journalPartition(),
                result.key().getBytes(UTF_8),
                JournalCodec.encode(result));
        try (KafkaProducer<byte[], byte[]> producer = context.clients().createProducer()) {
            producer.send(record, (_, failure) -> {
                if (failure != null) {
                    LOG.warn(
                            "Cannot copy the latest result of {} to {}, so a rebuild of Redis may lack it: {}",
                            result.metric(),
                            record.topic(),
                            failure.toString());
                }
            });
        }
    }
}
