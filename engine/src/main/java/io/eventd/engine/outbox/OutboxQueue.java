package io.eventd.engine.outbox;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.journal.CommitMarker;
import io.eventd.engine.state.StageState;
import java.util.ArrayList;
import java.util.List;
import net.jpountz.lz4.LZ4Factory;

/**
 * The outbox of one key group: a queue of record batches, and the ids of the commit markers that may be its latest in
 * the journal.
 */
final class OutboxQueue {
    /** The marker id of a key group that has no marker in the journal. */
    static final long NO_MARKER = 0;

    private static final String SINGLETON_NAME = "outbox";
    private static final byte[] BATCH_KEY_PREFIX = {0, 2};

    /** Results are highly repetitive, and compressing them costs less than copying them through RocksDB. */
    private static final int MIN_BYTES_TO_COMPRESS = 1024;

    private static final LZ4Factory LZ4 = LZ4Factory.fastestInstance();

    private final StageState stageState;
    private final int keyGroup;
    private long head;
    private long tail;

    OutboxQueue(StageState stageState, int keyGroup) {
        this.stageState = stageState;
        this.keyGroup = keyGroup;
    }

    /** Restores the head and tail of the queue, and returns the marker ids. */
    List<Long> restoreState() {
        byte[] saved = stageState.getSingleton(keyGroup, SINGLETON_NAME);
        if (saved == null) {
            return List.of(NO_MARKER);
        }
        ByteReader in = ByteReader.of(saved);
        head = in.readUnsigned();
        tail = in.readUnsigned();
        List<Long> markerIds = new ArrayList<>();
        while (in.hasRemaining()) {
            markerIds.add(in.readSigned());
        }
        return markerIds;
    }

    void saveState(List<Long> markerIds) {
        ByteWriter out = new ByteWriter();
        out.writeUnsigned(head);
        out.writeUnsigned(tail);
        markerIds.forEach(out::writeSigned);
        stageState.putSingleton(keyGroup, SINGLETON_NAME, out.toByteArray());
    }

    long head() {
        return head;
    }

    long tail() {
        return tail;
    }

    /** Stores the checkpoint id, the records, and their uncompressed length if they are compressed. */
    void addBatch(SinkElement.RecordBatch batch) {
        ByteWriter out = new ByteWriter();
        out.writeUnsigned(batch.checkpointId());
        ByteReader records = batch.records();
        if (records.remaining() < MIN_BYTES_TO_COMPRESS) {
            out.writeBlock(records);
        } else {
            out.writeBlock(LZ4.fastCompressor().compress(records.array(), records.position(), records.remaining()));
            out.writeUnsigned(records.remaining());
        }
        stageState.contentStore().put(keyGroup, toBatchKey(tail++), out.toByteArray());
    }

    SinkElement.RecordBatch readBatch(long position) {
        ByteReader in = ByteReader.of(stageState.contentStore().getRequired(keyGroup, toBatchKey(position)));
        long checkpointId = in.readUnsigned();
        byte[] stored = in.readBlock();
        byte[] records = in.hasRemaining() ? LZ4.safeDecompressor().decompress(stored, in.readSize()) : stored;
        return new SinkElement.RecordBatch(ByteReader.of(records), checkpointId);
    }

    /** After a rollback, {@code marker} may also cover batches beyond the restored tail. */
    void discardCommittedBatches(CommitMarker marker) {
        CommitMarker.Backlog backlog = marker.backlog();
        if (backlog != null) {
            discardBefore(Math.min(tail, backlog.queuePositions().get(keyGroup - marker.firstKeyGroup())));
            return;
        }
        while (head < tail && readBatch(head).checkpointId() <= marker.checkpointId()) {
            discardBefore(head + 1);
        }
    }

    void discardBefore(long position) {
        for (; head < position; head++) {
            stageState.contentStore().remove(keyGroup, toBatchKey(head));
        }
    }

    private static byte[] toBatchKey(long position) {
        ByteWriter stateKey = new ByteWriter();
        stateKey.write(BATCH_KEY_PREFIX);
        stateKey.writeUnsigned(position);
        return stateKey.toByteArray();
    }
}
