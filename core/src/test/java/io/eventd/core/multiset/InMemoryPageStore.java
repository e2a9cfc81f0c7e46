package io.eventd.core.multiset;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.HashMap;
import java.util.Map;

/** Pages on the heap. It counts reads, and fails on any access to a page that does not exist. */
public final class InMemoryPageStore implements PageStore {
    final Map<Integer, byte[]> pages = new HashMap<>();
    int readCount;
    private int nextPageId;

    @Override
    public ByteReader readPage(int pageId) {
        readCount++;
        return ByteReader.of(pages.get(pageId));
    }

    @Override
    public int addPage(ByteWriter content) {
        pages.put(nextPageId, content.toByteArray());
        return nextPageId++;
    }

    @Override
    public void replacePage(int pageId, ByteWriter content) {
        assertThat(pages.put(pageId, content.toByteArray())).isNotNull();
    }

    @Override
    public void freePage(int pageId) {
        assertThat(pages.remove(pageId)).isNotNull();
    }
}
