package io.eventd.aggregator.source;

import io.eventd.core.FatalException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the cursors of one backfill in one source reader, with a consumer of its own. */
final class BackfillReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackfillReader.class);

    private final KafkaFetcher fetcher;
    private final BatchEmitter batchEmitter;

    private final Map<TopicPartition, BackfillCursor> unfinishedCursors = new HashMap<>();

    BackfillReader(KafkaFetcher fetcher, List<BackfillCursor> cursors) {
        this.fetcher = fetcher;

        batchEmitter = new BatchEmitter(fetcher, partition -> Objects.requireNonNull(unfinishedCursors.get(partition)));
        cursors.forEach(cursor -> unfinishedCursors.put(cursor.topicPartition(), cursor));
        // Tables are read first, because the rows of a lookup wait in state until its table is complete.
        assignCursors(hasUnfinishedTable());
    }

    private boolean hasUnfinishedTable() {
        return unfinishedCursors.values().stream().anyMatch(BackfillCursor::readsTable);
    }

    private void assignCursors(boolean tables) {
        unfinishedCursors.forEach((partition, cursor) -> {
            if (cursor.readsTable() == tables) {
                fetcher.assignPartition(partition, new OffsetAndMetadata(cursor.nextOffset()));
            }
        });
    }

    /** Emits one poll without blocking, and returns the number of its records. */
    int emitNext(ReaderOutput<SourceElement> downstream) {
        batchEmitter.retrySuspended(downstream);
        finishCursors(downstream);
        ConsumerRecords<byte[], ByteBuffer> records;
        try {
            records = fetcher.poll();
        } catch (FatalException deletedInput) {
            // A truncated or recreated log also fails live input, which stops the job.
            LOG.error(
                    "A backfill has failed, because Kafka no longer has its input in one of {}. Its metrics keep their earlier results until `eventd backfill` starts it again.",
                    unfinishedCursors.keySet());
            unfinishedCursors.values().forEach(BackfillCursor::markFailed);
            unfinishedCursors.clear();
            return 0;
        }
        batchEmitter.emitFetched(records, downstream);
        finishCursors(downstream);
        return records.count();
    }

    private void finishCursors(ReaderOutput<SourceElement> downstream) {
        for (BackfillCursor cursor : List.copyOf(unfinishedCursors.values())) {
            if (cursor.finishIfAtEnd()) {
                unfinishedCursors.remove(cursor.topicPartition());
                fetcher.setPaused(cursor.topicPartition(), true);
                downstream.collect(new SourceElement.BackfillEnd());

                if (cursor.readsTable() && !hasUnfinishedTable()) {
                    assignCursors(false);
                }
            }
        }
    }

    boolean isFinished() {
        return unfinishedCursors.isEmpty();
    }

    CompletableFuture<Void> getAvailabilityFuture() {
        return batchEmitter.getAvailabilityFuture();
    }

    @Override
    public void close() {
        fetcher.close();
    }
}
