package io.eventd.projector.webhook;

import io.eventd.core.RetriableException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.result.MetricRecord;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.kafka.TopicReader;
import io.eventd.projector.delivery.Delivery;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Recognizes the running totals and trailing results that a backfill publishes again with the payload that they had. It reads the
 * earlier records from Kafka, so the answer survives a restart or a rebalance. Not thread-safe.
 */
final class RepeatedResults {
    /** Bounds the heap of all scans to about 64 MB. Further results are never found to be repeated. */
    private static final int MAX_EARLIER_RESULTS = 1_000_000;

    /**
     * An older record may have caused compaction to remove its predecessor before that was delivered. Half of the lag is
     * a margin for the clocks.
     */
    private static final long MAX_AGE_MILLIS = TopicAdmin.TOTALS_COMPACTION_LAG.toMillis() / 2;

    private record ScanKey(TopicPartition partition, String metric, int generation) {
        static ScanKey of(Delivery delivery) {
            ConsumerRecord<byte[], byte[]> source = delivery.getSource();
            MetricRecord result = delivery.getResult();
            return new ScanKey(
                    new TopicPartition(source.topic(), source.partition()), result.metric(), result.generation());
        }

        boolean supersedes(ScanKey other) {
            return generation > other.generation && metric.equals(other.metric) && partition.equals(other.partition);
        }
    }

    private final Pipeline pipeline;
    private final Map<ScanKey, GenerationScan> scans = new HashMap<>();
    private String topicIds = "";

    RepeatedResults(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    /** A topic that was recreated uses its offsets again. */
    void setTopicIds(String newTopicIds) {
        if (!newTopicIds.equals(topicIds)) {
            scans.clear();
            topicIds = newTopicIds;
        }
    }

    /** Reads what {@link #contains} needs for {@code deliveries}. Returns false if the deadline passes; the next call resumes. */
    boolean scanThrough(List<Delivery> deliveries, long deadlineNanos) {
        Map<ScanKey, Long> endOffsets = new HashMap<>();
        for (Delivery delivery : deliveries) {
            if (mayRepeat(delivery)) {
                ScanKey key = ScanKey.of(delivery);
                long offset = delivery.getSource().offset();
                scans.computeIfAbsent(key, _ -> new GenerationScan(key.metric(), key.generation(), offset));
                endOffsets.merge(key, offset + 1, Math::max);
            }
        }
        endOffsets.keySet().forEach(key -> scans.keySet().removeIf(key::supersedes));
        return scans.entrySet().stream()
                .allMatch(scan -> advanceScan(
                        scan.getValue(),
                        scan.getKey().partition(),
                        endOffsets.getOrDefault(scan.getKey(), 0L),
                        deadlineNanos));
    }

    private static boolean mayRepeat(Delivery delivery) {
        MetricRecord result = delivery.getResult();
        return result.generation() > 1
                && result.windowStart() == null
                && result.payload() != null
                && System.currentTimeMillis() - delivery.getSource().timestamp() < MAX_AGE_MILLIS;
    }

    private boolean advanceScan(GenerationScan scan, TopicPartition partition, long endOffset, long deadlineNanos) {
        if (!scan.needsRecordsBefore(endOffset)) {
            return true;
        }
        int maxResultCount = MAX_EARLIER_RESULTS
                + scan.countEarlierResults()
                - scans.values().stream()
                        .mapToInt(GenerationScan::countEarlierResults)
                        .sum();
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            reader.fetchStartOffsets(List.of(partition)).values().forEach(scan::advanceTo);
            boolean reachedEnd =
                    reader.readWhile(Map.of(partition, scan.getNextOffset()), Map.of(partition, endOffset), record -> {
                        scan.addRecord(record, maxResultCount);
                        return System.nanoTime() - deadlineNanos < 0;
                    });
            if (reachedEnd) {
                scan.advanceTo(endOffset);
            }
            return reachedEnd;
        } catch (RetriableException namesTheBroker) {
            throw new RetriableException("the earlier results cannot be read", namesTheBroker);
        }
    }

    boolean contains(Delivery delivery) {
        GenerationScan scan = mayRepeat(delivery) ? scans.get(ScanKey.of(delivery)) : null;
        return scan != null && scan.isRepeating(delivery.getSource().offset());
    }
}
