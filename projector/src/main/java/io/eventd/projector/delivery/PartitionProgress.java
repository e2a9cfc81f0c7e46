package io.eventd.projector.delivery;

import io.eventd.kafka.TargetOffsetMetadata;
import io.eventd.kafka.TruncationDetector;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/** How far one partition has been delivered, and its errors. */
final class PartitionProgress {
    /** The first record that is pending, apart from those of {@link #deferredResults}. */
    private OffsetAndMetadata position = new OffsetAndMetadata(0);

    /** The records after {@link #position} that are done, which a retry skips. They are not stored. */
    private final NavigableSet<Long> completedOffsets = new TreeSet<>();

    private final DeferredResults deferredResults = new DeferredResults(System::nanoTime);
    private TargetOffsetMetadata metadata = TargetOffsetMetadata.EMPTY;
    private boolean loaded;

    /** Adopts the group's offset at first, and later if another instance has advanced it. */
    void mergeCommitted(@Nullable OffsetAndMetadata committed) {
        if (committed != null) {
            TargetOffsetMetadata stored = TargetOffsetMetadata.parse(committed);
            if (!loaded || (stored.scope().equals(metadata.scope()) && committed.offset() > position.offset())) {
                position = TruncationDetector.createPosition(
                        committed.offset(), committed.leaderEpoch().orElse(null));
                metadata = stored.withFailing(false);
                deferredResults.replaceAll(stored.deferredOffsets());
            }
        }
        loaded = true;
    }

    /** Returns to the start of the log, unless the position already belongs to {@code scope}. A position without a scope was set from outside, as for a new webhook, and is adopted. */
    void enterScope(String scope, long logStartOffset) {
        if (metadata.scope().isEmpty() && position.offset() > 0) {
            metadata = metadata.withScope(scope);
        } else if (!scope.equals(metadata.scope())) {
            position = new OffsetAndMetadata(logStartOffset);
            completedOffsets.clear();
            deferredResults.replaceAll(Map.of());
            metadata = metadata.withScope(scope).withRejectedCount(0).withFailing(false);
        }
    }

    /** Returns where the consumer must continue. */
    OffsetAndMetadata getReadPosition() {
        long offset = deferredResults.findReadOffset().orElse(Long.MAX_VALUE);
        return offset < position.offset() ? new OffsetAndMetadata(offset) : position;
    }

    /** Returns false if {@code record} is done, or must wait for an earlier version of its result. */
    boolean isSendable(ConsumerRecord<byte[], byte[]> record) {
        return !completedOffsets.contains(record.offset()) && deferredResults.isSendable(record, position.offset());
    }

    Stream<DeferredResults.Retry> streamRetries() {
        return deferredResults.streamRetries();
    }

    void recordRetries() {
        deferredResults.recordRetries(
                this::countRejection, failure -> recordError(String.valueOf(failure.getMessage())));
    }

    /**
     * Advances to the first of {@code deliveries} that is pending and not deferred, or else to {@code end}.
     *
     * @param error why some are pending, or null if they were not attempted
     */
    void recordOutcomes(List<Delivery> deliveries, OffsetAndMetadata end, @Nullable String error) {
        List<Delivery> pending = deliveries.stream().filter(Delivery::isPending).toList();
        List<Delivery> undeferred = deferredResults.deferFailures(pending, end.offset());
        OffsetAndMetadata next = end;
        if (!undeferred.isEmpty()) {
            ConsumerRecord<?, ?> source = undeferred.getFirst().getSource();
            next = new OffsetAndMetadata(source.offset(), source.leaderEpoch(), "");
        }
        for (Delivery delivery : deliveries) {
            countRejection(delivery);
            if (!delivery.isPending() && delivery.getSource().offset() > next.offset()) {
                completedOffsets.add(delivery.getSource().offset());
            }
        }
        boolean advanced = advanceTo(next);
        deferredResults.removeCaughtUp(position.offset());
        if (!pending.isEmpty() && error != null) {
            recordError(error);
            // A server that sheds part of its load is slow, but is not failing.
            metadata = metadata.withFailing(!advanced && !undeferred.isEmpty());
        }
    }

    private void countRejection(Delivery delivery) {
        String rejection = delivery.getRejection();
        if (rejection != null) {
            recordError(rejection);
            metadata = metadata.withRejectedCount(metadata.rejectedCount() + 1);
        }
    }

    /** Gives up the records that Kafka has deleted. */
    void skipTo(long logStartOffset) {
        deferredResults.skipTo(logStartOffset);
        advanceTo(new OffsetAndMetadata(logStartOffset));
    }

    /** Returns false if the position is already there. */
    private boolean advanceTo(OffsetAndMetadata next) {
        if (next.offset() <= position.offset()) {
            return false;
        }
        position = next;
        completedOffsets.headSet(next.offset()).clear();
        metadata = metadata.withFailing(false);
        return true;
    }

    void recordError(String error) {
        metadata = metadata.withError(error, System.currentTimeMillis());
    }

    OffsetAndMetadata toCommittedOffset(boolean targetIsUnavailable) {
        boolean failing =
                targetIsUnavailable || metadata.failing() || streamRetries().anyMatch(DeferredResults.Retry::hasFailed);
        TargetOffsetMetadata stored =
                metadata.withFailing(failing).withDeferredOffsets(deferredResults.getOffsetsById());
        return new OffsetAndMetadata(position.offset(), position.leaderEpoch(), stored.toJson());
    }
}
