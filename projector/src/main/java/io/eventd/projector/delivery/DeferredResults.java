package io.eventd.projector.delivery;

import io.eventd.core.RetriableException;
import io.eventd.kafka.TargetOffsetMetadata;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The results of one partition that have a failed version, and that the partition's position may therefore pass. Only that
 * version is kept in memory. Once a retry has delivered it, the later versions are read from Kafka again.
 */
final class DeferredResults {
    private static final class Entry {
        /** The result's versions before this offset are done. */
        private long offset;

        /** Null while the versions from {@link #offset} on are being read. */
        private @Nullable Retry retry;

        Entry(long offset) {
            this.offset = offset;
        }
    }

    /** A failed version, and the time of its next attempt. */
    record Retry(Delivery delivery, Backoff backoff, boolean hasFailed) {}

    private final LongSupplier nanoClock;
    private final Map<String, Entry> entriesById = new HashMap<>();

    DeferredResults(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    void replaceAll(Map<String, Long> offsetsById) {
        entriesById.clear();
        offsetsById.forEach((id, offset) -> entriesById.put(id, new Entry(offset)));
    }

    Map<String, Long> getOffsetsById() {
        Map<String, Long> offsetsById = new TreeMap<>();
        entriesById.forEach((id, entry) -> offsetsById.put(id, entry.offset));
        return offsetsById;
    }

    /** Returns true if {@code record} is to be sent now, given that the other results are done before {@code position}. */
    boolean isSendable(ConsumerRecord<byte[], byte[]> record, long position) {
        Entry entry = entriesById.isEmpty() || record.key() == null
                ? null
                : entriesById.get(Delivery.computeId(record.key()));
        return entry == null ? record.offset() >= position : entry.retry == null && record.offset() >= entry.offset;
    }

    /** Returns the first offset that must be read again. */
    OptionalLong findReadOffset() {
        return entriesById.values().stream()
                .filter(entry -> entry.retry == null)
                .mapToLong(entry -> entry.offset)
                .min();
    }

    /**
     * Records the outcome of a batch, and defers each result that has failed in it, up to the limit.
     *
     * @param pendingDeliveries in offset order
     * @return those of {@code pendingDeliveries} whose results are not deferred
     */
    List<Delivery> deferFailures(List<Delivery> pendingDeliveries, long endOffset) {
        List<Delivery> undeferred = new ArrayList<>();
        Set<Entry> unfinishedEntries = new HashSet<>();
        for (Delivery delivery : pendingDeliveries) {
            String id = delivery.computeResultId();
            RetriableException failure = delivery.takeFailure();
            if (failure != null && entriesById.size() < TargetOffsetMetadata.MAX_DEFERRED_RESULTS) {
                entriesById.putIfAbsent(id, new Entry(0));
            }
            Entry entry = entriesById.get(id);
            if (entry == null) {
                undeferred.add(delivery);
            } else if (unfinishedEntries.add(entry)) {
                entry.offset = delivery.getSource().offset();
                if (failure != null) {
                    entry.retry = new Retry(delivery, new Backoff(nanoClock), false);
                    entry.retry.backoff().recordFailure(ErrorResponseException.getRetryAfter(failure));
                }
            }
        }
        advanceEntries(entriesById.values().stream().filter(entry -> !unfinishedEntries.contains(entry)), endOffset);
        return undeferred;
    }

    /** Gives up the versions before {@code logStartOffset} that are not in memory. */
    void skipTo(long logStartOffset) {
        advanceEntries(entriesById.values().stream(), logStartOffset);
    }

    private static void advanceEntries(Stream<Entry> entries, long offset) {
        entries.filter(entry -> entry.retry == null).forEach(entry -> entry.offset = Math.max(entry.offset, offset));
    }

    /** Ends the deferral of each result that has been delivered exactly as far as the others. */
    void removeCaughtUp(long position) {
        entriesById.values().removeIf(entry -> entry.retry == null && entry.offset == position);
    }

    Stream<Retry> streamRetries() {
        return entriesById.values().stream().flatMap(entry -> Stream.ofNullable(entry.retry));
    }

    /** Passes each retried version that is now done to {@code onDone}, and each new failure to {@code onFailure}. */
    void recordRetries(Consumer<Delivery> onDone, Consumer<RetriableException> onFailure) {
        for (Entry entry : entriesById.values()) {
            Retry retry = entry.retry;
            if (retry == null) {
                continue;
            }
            RetriableException failure = retry.delivery().takeFailure();
            if (!retry.delivery().isPending()) {
                entry.retry = null;
                entry.offset++;
                onDone.accept(retry.delivery());
            } else if (failure != null) {
                retry.backoff().recordFailure(ErrorResponseException.getRetryAfter(failure));
                entry.retry = new Retry(retry.delivery(), retry.backoff(), true);
                onFailure.accept(failure);
            }
        }
    }
}
