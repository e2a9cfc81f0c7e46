package io.eventd.core.multiset;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;

/** Stores byte strings under ids that it assigns. */
public interface PageStore {
    /** Returns a new reader, whose bytes later writes do not change. */
    ByteReader readPage(int pageId);

    /** Copies {@code content} to a new page, and returns its id, which is not negative. */
    int addPage(ByteWriter content);

    void replacePage(int pageId, ByteWriter content);

    void freePage(int pageId);
}
