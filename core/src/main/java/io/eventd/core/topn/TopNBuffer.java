package io.eventd.core.topn;

import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The first entries, in natural order, of an unbounded set whose entries change. To update an entry, remove its old
 * value and offer the new one.
 *
 * <p>The last evicted entry is the threshold. No entry in the buffer ranks after it, and no entry outside ranks before
 * it. Removals can therefore leave the buffer with too few entries, which {@link #hasCompleteTop} detects, but never
 * with the wrong ones.
 */
public final class TopNBuffer<E extends Comparable<? super E>> {
    private final int capacity;
    private final NavigableSet<E> entries = new TreeSet<>();
    private @Nullable E threshold;

    public TopNBuffer(int capacity) {
        this(capacity, null);
    }

    /** Creates an empty buffer with the threshold of a stored one, whose entries can then be offered again. */
    public TopNBuffer(int capacity, @Nullable E threshold) {
        this.capacity = capacity;
        this.threshold = threshold;
    }

    /**
     * Adds {@code entry} unless it ranks after the threshold, and evicts the last entry if the capacity is exceeded.
     *
     * @return the entry that was rejected or evicted, or null if there is none
     */
    public @Nullable E offer(E entry) {
        if (threshold != null && threshold.compareTo(entry) < 0) {
            return entry;
        }
        entries.add(entry);
        if (entries.size() <= capacity) {
            return null;
        }
        threshold = entries.removeLast();
        return threshold;
    }

    public void remove(E entry) {
        entries.remove(entry);
    }

    public void removeIf(Predicate<? super E> filter) {
        entries.removeIf(filter);
    }

    /** Returns false if an entry outside the buffer may be among the first {@code limit}. */
    public boolean hasCompleteTop(int limit) {
        return threshold == null || entries.size() >= limit;
    }

    /** Returns up to {@code limit} entries in order. */
    public List<E> getTop(int limit) {
        return entries.stream().limit(limit).toList();
    }

    public int size() {
        return entries.size();
    }

    /** Null until an entry has been evicted. */
    public @Nullable E threshold() {
        return threshold;
    }
}
