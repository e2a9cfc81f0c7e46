package io.eventd.engine.streams;

import static io.eventd.engine.state.SortedList.NO_BYTES;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.result.DeadLetter;
import io.eventd.engine.output.OutputCollector;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.PagedHashTable;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.SliceTableRegistry;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.Iterator;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Emits the dead letters of a backfill's rows, except those whose event already has one for the same metrics. The earlier
 * definitions cannot be evaluated again, as they are for an event, because their operators are gone. The dead letters therefore
 * wait in keyed state while another thread scans the dead letter topic for a bounded number of them. A restore repeats the scan.
 */
final class ReportedRowFilter {
    private static final int MAX_BATCH_BYTES = 1 << 20;
    private static final int MAX_HASH_BYTES_PER_SCAN = 8 << 20;
    private static final long MAX_EMITTED_BYTES_PER_BARRIER = 16 << 20;

    /** Rows may be rejected for as long as a join's range, so scans pause for this many times their duration. */
    private static final int PAUSE_FACTOR = 4;

    private final StageContext context;
    private final long backfillId;
    private final OutputCollector output;

    // Each batch has a table in both registries. The hashes are apart, so that starting a scan reads no dead letter.
    private final SliceTableRegistry deadLetterTables;
    private final SliceTableRegistry hashTables;

    private final Deque<Batch> batches = new ArrayDeque<>();
    private final ByteWriter newDeadLetters = new ByteWriter();
    private final ByteWriter newHashes = new ByteWriter();
    private final Event position = new Event(0);
    private long nextBatchIndex;
    private boolean wasRead;
    private @Nullable Scan scan;
    private long barriersUntilScan;

    /** @param delaysBackfill true if it was stored before the backfill was read. It is the lowest bit of the slice */
    private record Batch(int keyGroup, long index, boolean delaysBackfill) {
        static Batch of(int keyGroup, Slice slice) {
            return new Batch(keyGroup, slice.firstWindow() >> 1, (slice.firstWindow() & 1) == 1);
        }

        Slice slice() {
            return Slice.of((index << 1) | (delaysBackfill ? 1 : 0));
        }
    }

    /** @param isRead whether the backfill had been read at the restored checkpoint */
    ReportedRowFilter(StageContext context, String stateName, long backfillId, boolean isRead, OutputCollector output) {
        this.context = context;
        this.backfillId = backfillId;
        this.output = output;
        wasRead = isRead;
        deadLetterTables = context.state().getTableRegistry(stateName + ":dead-letters");
        hashTables = context.state().getTableRegistry(stateName + ":dead-letter-hashes");
        for (int keyGroup : context.keyGroups().listKeyGroups()) {
            for (Slice slice : deadLetterTables.findOverlappingSlices(keyGroup, new Slice(0, Long.MAX_VALUE))) {
                Batch batch = Batch.of(keyGroup, slice);
                batches.add(batch);
                nextBatchIndex = Math.max(nextBatchIndex, batch.index() + 1);
            }
        }
    }

    void addDeadLetter(byte[] json) {
        newDeadLetters.writeBlock(NO_BYTES);
        newDeadLetters.writeBlock(json);
        computeHashes(DeadLetter.parse(json)).forEach(hash -> {
            newHashes.writeBlock(NO_BYTES);
            newHashes.writeBlock(ByteBuffer.allocate(Long.BYTES).putLong(hash).array());
        });
        if (newDeadLetters.size() >= MAX_BATCH_BYTES) {
            storeBatch();
        }
    }

    /** Call it at each barrier. Returns true while the backfill is read, but not all its dead letters are emitted. */
    boolean advance(boolean isRead) {
        if (newDeadLetters.size() > 0) {
            storeBatch();
        }
        wasRead |= isRead;
        barriersUntilScan--;
        if (scan == null && !batches.isEmpty() && (barriersUntilScan <= 0 || delaysBackfill())) {
            scan = new Scan();
        }
        if (scan != null && scan.emitDeadLetters()) {
            barriersUntilScan = PAUSE_FACTOR * scan.barrierCount;
            scan = null;
        }
        return delaysBackfill();
    }

    private boolean delaysBackfill() {
        return wasRead && batches.stream().anyMatch(Batch::delaysBackfill);
    }

    private void storeBatch() {
        Batch batch = new Batch(context.keyGroups().firstKeyGroup(), nextBatchIndex++, !wasRead);
        deadLetterTables.openTable(batch.keyGroup(), batch.slice()).appendToLog(new ByteReader().wrap(newDeadLetters));
        hashTables.openTable(batch.keyGroup(), batch.slice()).appendToLog(new ByteReader().wrap(newHashes));
        batches.add(batch);
        newDeadLetters.clear();
        newHashes.clear();
    }

    /** Returns a 64-bit hash of the event's position for each metric. */
    private static LongStream computeHashes(DeadLetter deadLetter) {
        String eventKey = DeadLetter.formatKey(
                deadLetter.topic(), deadLetter.partition(), deadLetter.offset(), deadLetter.eventIndex());
        return deadLetter.metrics().stream()
                .map(metricName -> (metricName + ":" + eventKey).getBytes(UTF_8))
                .mapToLong(bytes -> ByteHash.of(bytes, 0, bytes.length));
    }

    /** One scan of the topic, for the oldest batches. */
    private final class Scan {
        private final long[] sortedHashes;

        /** By index into {@link #sortedHashes}. It belongs to the scan's thread until {@link #completion} is done. */
        private final BitSet reportedHashes = new BitSet();

        private final CompletableFuture<Void> completion;
        private int batchCount;

        /** The number of barriers at which the scan was running. */
        long barrierCount;

        Scan() {
            LongStream.Builder hashes = LongStream.builder();
            long hashBytes = 0;
            for (Iterator<Batch> remaining = batches.iterator();
                    remaining.hasNext() && hashBytes < MAX_HASH_BYTES_PER_SCAN;
                    batchCount++) {
                Batch batch = remaining.next();
                PagedHashTable table = hashTables.openTable(batch.keyGroup(), batch.slice());
                table.scanEntries(
                        (key, hash) -> hashes.add(ByteBuffer.wrap(hash.array()).getLong(hash.position())));
                hashBytes += table.logBytes();
            }
            sortedHashes = hashes.build().sorted().toArray();
            completion = context.deadLetterScanner().apply(this::markReported);
        }

        private void markReported(DeadLetter committed) {
            if (committed.stream() != null && !Objects.equals(committed.backfillId(), backfillId)) {
                computeHashes(committed)
                        .mapToInt(this::findIndex)
                        .filter(index -> index >= 0)
                        .forEach(reportedHashes::set);
            }
        }

        private int findIndex(long hash) {
            return Arrays.binarySearch(sortedHashes, hash);
        }

        /** Returns true once it has emitted all its batches. */
        boolean emitDeadLetters() {
            if (!completion.isDone()) {
                barrierCount++;
                return false;
            }
            completion.join();
            for (long byteCount = 0; batchCount > 0 && byteCount < MAX_EMITTED_BYTES_PER_BARRIER; batchCount--) {
                Batch batch = batches.removeFirst();
                PagedHashTable table = deadLetterTables.openTable(batch.keyGroup(), batch.slice());
                table.scanEntries((key, json) -> emitUnlessReported(json.copyRemaining()));
                byteCount += table.logBytes();
                deadLetterTables.dropTable(batch.keyGroup(), batch.slice());
                hashTables.dropTable(batch.keyGroup(), batch.slice());
            }
            return batchCount == 0;
        }

        private void emitUnlessReported(byte[] json) {
            DeadLetter deadLetter = DeadLetter.parse(json);
            if (!computeHashes(deadLetter).mapToInt(this::findIndex).allMatch(reportedHashes::get)) {
                position.topic = deadLetter.topic();
                position.partition = deadLetter.partition();
                position.offset = deadLetter.offset();
                position.eventIndex = deadLetter.eventIndex();
                output.collectDeadLetter(position, json);
            }
        }
    }
}
