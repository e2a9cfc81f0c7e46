package io.eventd.core.multiset;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A multiset of byte strings in unsigned order, as a B+ tree. The caller stores the root, so a small multiset needs no
 * page. A batch of changes rewrites each affected page once, and holds only one path of the tree on the heap. One
 * instance is reused for many multisets.
 *
 * <p>A leaf's entries are elements with their counts. A branch's entries are lower bounds with page ids, and the first
 * bound is never compared. Pages are not merged; each is freed when it becomes empty.
 */
public final class PagedMultiset {
    private static final int MAX_ROOT_BYTES = 512;
    private static final int MAX_PAGE_BYTES = 2048;

    private static final int NO_PAGE = -1;

    /** Receives each element that enters or leaves the multiset. */
    public interface MembershipListener {
        /**
         * Must not advance {@code element}.
         *
         * @param sign 1 if the element entered, or -1 if it left
         */
        void onMembershipChange(ByteReader element, int sign);
    }

    /** The buffers for the node that is being updated at one height. */
    private record Level(EntryCursor entry, EntryCursor nextEntry, ByteWriter newEntries) {}

    private final PageStore pages;
    private final List<Level> levels = new ArrayList<>();
    private final EntryCursor change = new EntryCursor();
    private final EntryCursor scanCursor = new EntryCursor();
    private final ByteReader rootEntries = new ByteReader();
    private final ByteReader view = new ByteReader();
    private final ByteWriter splitPage = new ByteWriter();

    /** 0 if the root is a leaf. */
    private int rootHeight;

    public PagedMultiset(PageStore pages) {
        this.pages = pages;
    }

    /** Selects the multiset whose root {@link #writeRoot} wrote. The bytes must not change while it is selected. */
    public void readRoot(ByteReader root) {
        rootEntries.wrap(root.array(), root.position(), root.remaining());
        rootHeight = isEmpty() ? 0 : rootEntries.readSize();
    }

    /** Writes nothing for an empty multiset. */
    public void writeRoot(ByteWriter out) {
        if (!isEmpty()) {
            out.writeUnsigned(rootHeight);
            out.write(rootEntries.array(), rootEntries.position(), rootEntries.remaining());
        }
    }

    public boolean isEmpty() {
        return !rootEntries.hasRemaining();
    }

    /**
     * Adds signed counts to the elements. It may be called once after each {@link #readRoot}.
     *
     * @param changes from {@link MultisetChanges#drainSorted}
     */
    public void applyChanges(ByteReader changes, MembershipListener listener) {
        change.open(changes);
        ByteWriter entries = updateNode(rootHeight, rootEntries, null, listener);
        while (entries.size() > MAX_ROOT_BYTES) {
            ByteWriter branch = getLevel(++rootHeight).newEntries().clear();
            storeNode(entries, new ByteReader(), NO_PAGE, branch);
            entries = branch;
        }
        rootEntries.wrap(entries.array(), 0, entries.size());
    }

    /** Returns a view of the least element, valid until the next call. The multiset must not be empty. */
    public ByteReader findFirstElement() {
        return descendToElement(false);
    }

    /** Like {@link #findFirstElement}, for the greatest element. */
    public ByteReader findLastElement() {
        return descendToElement(true);
    }

    private ByteReader descendToElement(boolean last) {
        scanCursor.open(rootEntries);
        for (int height = rootHeight; ; height--) {
            while (last && !scanCursor.isLast()) {
                scanCursor.advance();
            }
            if (height == 0) {
                return scanCursor.key();
            }
            scanCursor.open(readChild(scanCursor));
        }
    }

    /**
     * Consumes the changes below {@code upperBound}, and returns the node's new entries, which may exceed a page.
     *
     * @param upperBound null for the last node at its height
     */
    private ByteWriter updateNode(
            int height, ByteReader entries, @Nullable ByteReader upperBound, MembershipListener listener) {
        Level level = getLevel(height);
        EntryCursor entry = level.entry().open(entries);
        ByteWriter newEntries = level.newEntries().clear();
        if (height == 0) {
            updateElements(entry, upperBound, listener, newEntries);
        } else {
            EntryCursor nextEntry = level.nextEntry().open(entries);
            for (; entry.hasEntry() && hasChangeBelow(upperBound); entry.advance()) {
                nextEntry.advance();
                ByteReader childBound = nextEntry.hasEntry() ? nextEntry.key() : upperBound;
                if (hasChangeBelow(childBound)) {
                    ByteWriter child = updateNode(height - 1, readChild(entry), childBound, listener);
                    storeNode(child, entry.key(), (int) entry.number(), newEntries);
                } else {
                    EntryCursor.writeEntry(entry.key(), entry.number(), newEntries);
                }
            }
        }
        entry.copyRemainingEntries(newEntries);
        return newEntries;
    }

    private void updateElements(
            EntryCursor element, @Nullable ByteReader upperBound, MembershipListener listener, ByteWriter newEntries) {
        for (; hasChangeBelow(upperBound); change.advance()) {
            int unchangedOffset = element.entryOffset();
            int comparison = -1;
            while (element.hasEntry() && (comparison = element.compareKeyTo(change.key())) < 0) {
                element.advance();
            }
            element.copyEntriesSince(unchangedOffset, newEntries);
            long count = change.number();
            if (comparison == 0) {
                count += element.number();
                element.advance();
            } else {
                listener.onMembershipChange(change.key(), 1);
            }
            if (count == 0) {
                listener.onMembershipChange(change.key(), -1);
            } else {
                EntryCursor.writeEntry(change.key(), count, newEntries);
            }
        }
    }

    private boolean hasChangeBelow(@Nullable ByteReader upperBound) {
        return change.hasEntry() && (upperBound == null || change.compareKeyTo(upperBound) < 0);
    }

    /**
     * Stores {@code entries} in as many pages of similar size as they need, and appends an entry to {@code parent} for
     * each page.
     *
     * @param pageId the page that held the node, or {@link #NO_PAGE}
     */
    private void storeNode(ByteWriter entries, ByteReader lowerBound, int pageId, ByteWriter parent) {
        if (entries.size() == 0) {
            pages.freePage(pageId);
            return;
        }
        if (entries.size() <= MAX_PAGE_BYTES) {
            storePage(entries, lowerBound, pageId, parent);
            return;
        }
        int targetBytes = Math.ceilDiv(entries.size(), Math.ceilDiv(entries.size(), MAX_PAGE_BYTES));
        EntryCursor entry = scanCursor.open(view.wrap(entries.array(), 0, entries.size()));
        for (boolean isFirstPage = true; entry.hasEntry(); isFirstPage = false) {
            int startOffset = entry.entryOffset();
            ByteReader firstKey = view.wrap(
                    entries.array(), entry.key().position(), entry.key().remaining());
            // A page takes at least two entries and never leaves a single one, which keeps the height logarithmic even
            // if each element is larger than a page.
            for (int count = 0;
                    entry.hasEntry()
                            && (count < 2 || entry.isLast() || entry.entryOffset() - startOffset < targetBytes);
                    count++) {
                entry.advance();
            }
            entry.copyEntriesSince(startOffset, splitPage.clear());
            storePage(splitPage, isFirstPage ? lowerBound : firstKey, isFirstPage ? pageId : NO_PAGE, parent);
        }
    }

    private void storePage(ByteWriter entries, ByteReader lowerBound, int pageId, ByteWriter parent) {
        if (pageId != NO_PAGE) {
            pages.replacePage(pageId, entries);
        }
        EntryCursor.writeEntry(lowerBound, pageId == NO_PAGE ? pages.addPage(entries) : pageId, parent);
    }

    private ByteReader readChild(EntryCursor branchEntry) {
        return pages.readPage((int) branchEntry.number());
    }

    private Level getLevel(int height) {
        while (levels.size() <= height) {
            levels.add(new Level(new EntryCursor(), new EntryCursor(), new ByteWriter()));
        }
        return levels.get(height);
    }
}
