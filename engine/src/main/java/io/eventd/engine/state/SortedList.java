package io.eventd.engine.state;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.engine.state.ListNode.Child;

/**
 * Entries in the order of their sort key, which is a time and then unsigned tie-break bytes. A {@link ListCursor} reads
 * them. No method advances or retains a {@link ByteReader} that is passed to it.
 *
 * <p>The list is a B+ tree. Its root is stored with its key, so a short list needs no further read. The other nodes are
 * chunks that are loaded on demand. A node is freed when it is empty, and is never merged with a sibling.
 */
public final class SortedList {
    /** An empty tie-break, value or key. */
    public static final ByteReader NO_BYTES = new ByteReader();

    private static final int MAX_INLINE_BYTES = 1024;
    private static final int MAX_NODE_BYTES = 4096;
    private static final int MAX_LOADED_BYTES = 1 << 20;

    private final ChunkStore chunks;
    private final ListNode root = new ListNode();
    private final ByteWriter encodedNode = new ByteWriter();
    private long loadedBytes;
    private long modificationCount;

    SortedList(ChunkStore chunks) {
        this.chunks = chunks;
    }

    public boolean isEmpty() {
        return root.entryCount() == 0;
    }

    /** Inserts an entry, or replaces the value of the entry with this sort key. */
    public void put(long time, ByteReader tieBreak, ByteReader value) {
        modificationCount++;
        loadedBytes += Long.BYTES + tieBreak.remaining() + value.remaining();
        putInto(prepareRoot(), time, tieBreak, value);
        if (needsSplit(root)) {
            pushRootDown();
            splitChild(root, 0);
        }
    }

    /** Returns false if no entry has this sort key. */
    public boolean remove(long time, ByteReader tieBreak) {
        modificationCount++;
        return removeFrom(prepareRoot(), time, tieBreak);
    }

    /** Removes the entries whose time is less than {@code time}. */
    public void removeBefore(long time) {
        modificationCount++;
        removePrefix(prepareRoot(), time);
    }

    public void clear() {
        modificationCount++;
        removeEntries(root, 0, root.entryCount());
    }

    /** Changes whenever a leaf and an index in it may no longer refer to the same entry. */
    long modificationCount() {
        return modificationCount;
    }

    /** Returns the root for a descent. It first unloads the other nodes if they exceed the memory limit. */
    ListNode prepareRoot() {
        if (loadedBytes > MAX_LOADED_BYTES) {
            unloadChildren(root);
            loadedBytes = 0;
            modificationCount++;
        }
        return root;
    }

    ListNode loadChild(ListNode parent, int index) {
        Child child = parent.getChild(index);
        if (child.node == null) {
            child.node = new ListNode().read(chunks.readChunk(child.chunkId));
            loadedBytes += MAX_NODE_BYTES + child.node.byteCount();
        }
        return child.node;
    }

    /** Switches to the list that {@link #write} wrote next in {@code in}. */
    void read(ByteReader in) {
        modificationCount++;
        loadedBytes = 0;
        root.read(in);
    }

    /** Stores the changed nodes, and writes the root to {@code out}. */
    void write(ByteWriter out) {
        while (!root.isLeaf() && root.entryCount() == 1) {
            Child child = root.getChild(0);
            if (child.node == null || child.node.byteCount() > MAX_INLINE_BYTES) {
                break;
            }
            root.reset(0);
            child.node.moveEntriesTo(0, root);
            freeChunk(child);
        }
        if (root.byteCount() > MAX_INLINE_BYTES && (root.isLeaf() || root.entryCount() > 1)) {
            pushRootDown();
        }
        unloadChildren(root);
        root.write(out);
    }

    private void putInto(ListNode node, long time, ByteReader tieBreak, ByteReader value) {
        if (node.isLeaf()) {
            int index = node.countEntriesBefore(time, tieBreak, false);
            if (node.hasSortKey(index, time, tieBreak)) {
                node.removeEntries(index, index + 1);
            }
            node.insertEntry(index, time, tieBreak, value);
            return;
        }
        int index = node.countEntriesBefore(time, tieBreak, true) - 1;
        ListNode child = loadChild(node, index);
        putInto(child, time, tieBreak, value);
        if (needsSplit(child)) {
            splitChild(node, index);
        }
    }

    private boolean removeFrom(ListNode node, long time, ByteReader tieBreak) {
        int index = node.countEntriesBefore(time, tieBreak, true) - 1;
        boolean found = node.isLeaf()
                ? index >= 0 && node.hasSortKey(index, time, tieBreak)
                : removeFrom(loadChild(node, index), time, tieBreak);
        if (found && (node.isLeaf() || loadChild(node, index).entryCount() == 0)) {
            removeEntries(node, index, index + 1);
        }
        return found;
    }

    private void removePrefix(ListNode node, long time) {
        int removedCount = node.countEntriesBefore(time, NO_BYTES, false);
        if (!node.isLeaf()) {
            ListNode boundaryChild = loadChild(node, removedCount - 1);
            removePrefix(boundaryChild, time);
            removedCount -= boundaryChild.entryCount() == 0 ? 0 : 1;
        }
        removeEntries(node, 0, removedCount);
    }

    /** Also frees the entries' subtrees, without reading their leaves. An empty node becomes a leaf. */
    private void removeEntries(ListNode node, int fromIndex, int toIndex) {
        for (int index = fromIndex; index < toIndex && !node.isLeaf(); index++) {
            Child child = node.getChild(index);
            if (node.height() > 1) {
                ListNode innerNode = loadChild(node, index);
                removeEntries(innerNode, 0, innerNode.entryCount());
            }
            freeChunk(child);
        }
        node.removeEntries(fromIndex, toIndex);
        if (node.entryCount() == 0) {
            node.reset(0);
        }
    }

    private void freeChunk(Child child) {
        child.node = null;
        if (child.chunkId != ChunkStore.NO_CHUNK) {
            chunks.freeChunk(child.chunkId);
        }
    }

    /** Each half of an inner node keeps two children, so the height is logarithmic even with long tie-breaks. */
    private static boolean needsSplit(ListNode node) {
        return node.byteCount() > MAX_NODE_BYTES && node.entryCount() >= (node.isLeaf() ? 2 : 4);
    }

    private void splitChild(ListNode parent, int index) {
        ListNode child = loadChild(parent, index);
        parent.insertChild(index + 1, child.moveEntriesTo(child.entryCount() / 2, new ListNode()));
    }

    private void pushRootDown() {
        ListNode child = root.moveEntriesTo(0, new ListNode());
        root.reset(child.height() + 1);
        root.insertChild(0, child);
    }

    private void unloadChildren(ListNode node) {
        for (int index = 0; index < node.entryCount() && !node.isLeaf(); index++) {
            Child child = node.getChild(index);
            if (child.node != null) {
                unloadChildren(child.node);
                if (child.node.isChanged()) {
                    child.node.write(encodedNode.clear());
                    child.chunkId = chunks.writeChunk(child.chunkId, encodedNode);
                }
                child.node = null;
            }
        }
    }
}
