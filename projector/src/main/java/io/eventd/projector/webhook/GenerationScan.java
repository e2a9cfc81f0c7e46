package io.eventd.projector.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.result.MetricRecord;
import io.eventd.projector.delivery.Delivery;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Receives one partition of the totals topic from its start, and finds the records of one generation of a metric that repeat the
 * payload of the record before them, if that is from an earlier generation.
 */
final class GenerationScan {
    private final byte[] keyPrefix;
    private final int generation;
    private final long firstOffset;

    /** The results whose last record so far is from an earlier generation. */
    private final Map<Long, Long> payloadHashesByKeyHash = new HashMap<>();

    /** Relative to {@link #firstOffset}. */
    private final BitSet repeatingOffsets = new BitSet();

    private long nextOffset;

    /** @param firstOffset that of a record of {@code generation}; no earlier record is found to be repeated */
    GenerationScan(String metric, int generation, long firstOffset) {
        keyPrefix = (metric + ":").getBytes(UTF_8);
        this.generation = generation;
        this.firstOffset = firstOffset;
    }

    long getNextOffset() {
        return nextOffset;
    }

    /** Returns false once the generation has replaced or retracted every earlier result. */
    boolean needsRecordsBefore(long endOffset) {
        return nextOffset < endOffset && (nextOffset <= firstOffset || !payloadHashesByKeyHash.isEmpty());
    }

    /** Declares that no record before {@code offset} remains to be added. */
    void advanceTo(long offset) {
        nextOffset = Math.max(nextOffset, offset);
    }

    int countEarlierResults() {
        return payloadHashesByKeyHash.size();
    }

    /** @param maxResultCount the limit on {@link #countEarlierResults} */
    void addRecord(ConsumerRecord<byte[], byte[]> record, int maxResultCount) {
        advanceTo(record.offset() + 1);
        byte[] key = record.key();
        if (key == null || Arrays.mismatch(key, keyPrefix) != keyPrefix.length) {
            return;
        }
        long keyHash = hashBytes(key);
        Long earlierHash = payloadHashesByKeyHash.remove(keyHash);
        Delivery delivery = new Delivery(record);
        if (!delivery.isPending() || delivery.getResult().payload() == null) {
            return;
        }
        MetricRecord result = delivery.getResult();
        long payloadHash = hashBytes((result.dimension() + result.payload()).getBytes(UTF_8));
        if (result.generation() < generation) {
            if (payloadHashesByKeyHash.size() < maxResultCount) {
                payloadHashesByKeyHash.put(keyHash, payloadHash);
            }
        } else if (earlierHash != null && earlierHash == payloadHash && isInRange(record.offset())) {
            repeatingOffsets.set((int) (record.offset() - firstOffset));
        }
    }

    boolean isRepeating(long offset) {
        return isInRange(offset) && repeatingOffsets.get((int) (offset - firstOffset));
    }

    private boolean isInRange(long offset) {
        return offset >= firstOffset && offset - firstOffset < Integer.MAX_VALUE;
    }

    private static long hashBytes(byte[] bytes) {
        return ByteHash.of(bytes, 0, bytes.length);
    }
}
