package io.eventd.engine.state;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * Byte arrays by id, for one key group. Each is a batch in the log of a {@link PagedHashTable}, so dropping the table
 * deletes them all. Batch 0 holds the number of chunks and the head of the free list, and a freed batch holds the next
 * free id.
 */
public final class ChunkStore {
    public static final int NO_CHUNK = 0;

    private static final int HEADER_BATCH_INDEX = 0;

    private final SliceTableRegistry tables;
    private final Slice slice;
    private int keyGroup;

    /** Opened on first use, because most key groups have no chunks. */
    private @Nullable PagedHashTable table;

    private int chunkCount;
    private int firstFreeId;
    private boolean headerChanged;

    public ChunkStore(SliceTableRegistry tables, Slice slice) {
        this.tables = tables;
        this.slice = slice;
    }

    /** Must be followed by {@link #closeKeyGroup} before another key group is opened. */
    public void openKeyGroup(int newKeyGroup) {
        keyGroup = newKeyGroup;
        table = null;
        headerChanged = false;
    }

    public void closeKeyGroup() {
        if (headerChanged && chunkCount == 0) {
            tables.dropTable(keyGroup, slice);
        } else if (headerChanged) {
            ByteWriter header = new ByteWriter();
            header.writeUnsigned(chunkCount);
            header.writeUnsigned(firstFreeId);
            getTable().replaceLogBatch(HEADER_BATCH_INDEX, header.toByteArray());
        }
    }

    public ByteReader readChunk(int chunkId) {
        return ByteReader.of(getTable().readLogBatch(chunkId));
    }

    /** Returns the chunk's id, which is newly allocated if {@code chunkId} is {@link #NO_CHUNK}. */
    public int writeChunk(int chunkId, ByteWriter chunk) {
        PagedHashTable chunks = getTable();
        int targetId = chunkId;
        if (chunkId == NO_CHUNK) {
            chunkCount++;
            headerChanged = true;
            if (firstFreeId == NO_CHUNK) {
                chunks.appendToLog(new ByteReader().wrap(chunk.array(), 0, chunk.size()));
                return chunks.logBatchCount() - 1;
            }
            targetId = firstFreeId;
            firstFreeId = readChunk(targetId).readSize();
        }
        chunks.replaceLogBatch(targetId, chunk.toByteArray());
        return targetId;
    }

    public void freeChunk(int chunkId) {
        PagedHashTable chunks = getTable();
        ByteWriter nextFreeId = new ByteWriter();
        nextFreeId.writeUnsigned(firstFreeId);
        chunks.replaceLogBatch(chunkId, nextFreeId.toByteArray());
        firstFreeId = chunkId;
        chunkCount--;
        headerChanged = true;
    }

    private PagedHashTable getTable() {
        if (table == null) {
            table = tables.openTable(keyGroup, slice);
            if (table.logBatchCount() == 0) {
                table.appendToLog(ByteReader.of(new byte[] {0, NO_CHUNK}));
            }
            ByteReader header = ByteReader.of(table.readLogBatch(HEADER_BATCH_INDEX));
            chunkCount = header.readSize();
            firstFreeId = header.readSize();
        }
        return table;
    }
}
