package io.eventd.engine.state;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.multiset.PageStore;

/** Stores the pages of multisets in the open key group of {@code chunks}. */
public record ChunkPageStore(ChunkStore chunks) implements PageStore {
    @Override
    public ByteReader readPage(int pageId) {
        return chunks.readChunk(pageId);
    }

    @Override
    public int addPage(ByteWriter content) {
        return chunks.writeChunk(ChunkStore.NO_CHUNK, content);
    }

    @Override
    public void replacePage(int pageId, ByteWriter content) {
        chunks.writeChunk(pageId, content);
    }

    @Override
    public void freePage(int pageId) {
        chunks.freeChunk(pageId);
    }
}
