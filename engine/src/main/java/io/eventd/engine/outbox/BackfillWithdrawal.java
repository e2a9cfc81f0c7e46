package io.eventd.engine.outbox;

import io.eventd.core.Sleeps;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.result.MetricRecord;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.output.Firing;
import io.eventd.engine.output.OutputCollector;
import io.eventd.engine.output.OutputRecord;
import io.eventd.engine.stage.StageContext;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Withdraws the earlier results of one subtask's key groups that a published backfill has not replaced. Another thread scans the
 * results topics once the backfill's results are committed. The results that pass through the outbox meanwhile are recorded too,
 * so a withdrawal never follows a result of its own generation.
 */
final class BackfillWithdrawal {
    private static final int MAX_ENTRIES_PER_CHUNK = 50_000;
    private static final int MAX_QUEUED_CHUNKS = 6;

    private final StageContext context;
    private final RetractionWriter writer;
    private final Map<String, MetricVersion> versionByName = new HashMap<>();
    private final LeftoverResultStore store;
    private final CompletableFuture<Void> scan;

    /** The scan blocks while the queue is full. A chunk has only the last entry of each result key. */
    private final BlockingQueue<Map<ByteBuffer, byte[]>> scannedChunks = new ArrayBlockingQueue<>(MAX_QUEUED_CHUNKS);

    /** Belongs to the scan's thread until {@link #scan} completes. */
    private Map<ByteBuffer, byte[]> openChunk = new HashMap<>();

    /** @param publishedCheckpointId the checkpoint that has the last results of the backfill, which must already be in the outbox */
    BackfillWithdrawal(
            StageContext context,
            BackfillPlan backfill,
            long publishedCheckpointId,
            CommittedOutput committedOutput,
            OutputCollector output) {
        this.context = context;
        // Unlike the retraction of a rollback, a withdrawal is a correction, so the projector keeps closed-through.
        writer = new RetractionWriter(context.job().epoch(), Firing.LATE, output);
        backfill.versions()
                .forEach(version -> versionByName.put(version.metric().name(), version));
        store = new LeftoverResultStore(context, Long.toString(backfill.id()));
        long minTimestamp = backfill.versions().stream()
                .mapToLong(version -> version.backfillScope().minResultTimestamp())
                .min()
                .orElseThrow();
        scan = committedOutput
                .awaitMarkers(marker -> marker.getLastCompleteCheckpointId() >= publishedCheckpointId)
                .thenCompose(committed -> committedOutput.scanResults(minTimestamp, this::visitScannedRecord));
    }

    /** Must receive each batch that enters the outbox. */
    void recordResults(int keyGroup, ByteReader batch) {
        for (OutputRecord record : OutputRecord.decodeAll(batch)) {
            if (record.topic().containsResults() && versionByName.containsKey(ResultKey.readMetricName(record.key()))) {
                store.addEntry(keyGroup, record.key(), LeftoverResultStore.REPLACED);
            }
        }
    }

    /** Does a bounded amount of work at a barrier, after all its results. Returns true once the last withdrawal is in the output. */
    @SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
    boolean advance() {
        boolean scanned = scan.isDone();
        List<Map<ByteBuffer, byte[]>> chunks = new ArrayList<>();
        scannedChunks.drainTo(chunks, MAX_QUEUED_CHUNKS);
        if (scanned) {
            scan.join();
            chunks.add(openChunk);
            openChunk = new HashMap<>();
        }
        chunks.forEach(chunk -> chunk.forEach(
                (key, entry) -> store.addEntry(ResultKey.computeKeyGroup(key.array()), key.array(), entry)));
        store.flush();
        return scanned && store.drainLeftovers(context.outputLimits().maxResultsPerMetric(), writer);
    }

    private void visitScannedRecord(byte[] key, byte @Nullable [] value, long timestamp) {
        MetricVersion version = versionByName.get(ResultKey.readMetricName(key));
        if (version == null || !context.keyGroups().contains(ResultKey.computeKeyGroup(key))) {
            return;
        }
        MetricRecord result = value == null ? null : MetricRecord.parse(value);
        openChunk.put(
                ByteBuffer.wrap(key),
                result != null && version.supersedesResult(result, timestamp)
                        ? RetractionWriter.encodeEntry(result, version.generation())
                        : LeftoverResultStore.KEPT);
        if (openChunk.size() == MAX_ENTRIES_PER_CHUNK) {
            try {
                scannedChunks.put(openChunk);
            } catch (InterruptedException interrupt) {
                throw Sleeps.createCancellation(interrupt);
            }
            openChunk = new HashMap<>();
        }
    }
}
