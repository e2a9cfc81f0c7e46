package io.eventd.engine.operator;

import io.eventd.core.row.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The net effect of one key's rows and retractions in a batch. It is reused for the next key, and refers to the bytes of
 * the rows without copying them.
 */
public final class RowChanges {
    private final List<Row> viewPool = new ArrayList<>();
    private final List<Row> added = new ArrayList<>();
    private final List<Row> removed = new ArrayList<>();
    private int usedViewCount;

    /** Returns the index of the first of the sorted {@code rows} whose time is at least {@code time}. */
    public static int findCeilingIndex(List<Row> rows, long time) {
        int low = 0;
        int high = rows.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (rows.get(middle).time() < time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    public void clear() {
        added.clear();
        removed.clear();
        usedViewCount = 0;
    }

    public void addChange(int weight, Row row) {
        if (usedViewCount == viewPool.size()) {
            viewPool.add(new Row());
        }
        (weight > 0 ? added : removed).add(viewPool.get(usedViewCount++).wrap(row.array(), row.offset(), row.length()));
    }

    /**
     * Computes {@link #added} and {@link #removed}, and deletes the latter from {@code stored}. A retraction of an
     * unknown row is ignored, since the row may precede the upgrade that added the operator.
     */
    public void applyRetractions(SortedRows stored) {
        if (added.size() > 1) {
            added.sort(SortedRows::compareRows);
        }
        if (removed.isEmpty()) {
            return;
        }
        List<Row> unknownRetractions = new ArrayList<>();
        List<Row> retractions = new ArrayList<>(removed);
        removed.clear();
        for (Row retraction : cancelAddedRows(retractions, SortedRows::compareRows)) {
            if (stored.seekRetractedRow(retraction)) {
                addChange(-1, stored.row());
                stored.removeRow();
            } else {
                unknownRetractions.add(retraction);
            }
        }
        cancelAddedRows(unknownRetractions, Row::compare);
        removed.sort(SortedRows::compareRows);
    }

    /** The new rows in position order. The caller stores them. */
    public List<Row> added() {
        return added;
    }

    /** The deleted rows in position order, as they were stored. */
    public List<Row> removed() {
        return removed;
    }

    /** Returns the first added or removed row whose time is at least {@code time}. */
    public @Nullable Row findFirstChange(long time) {
        int addedIndex = findCeilingIndex(added, time);
        int removedIndex = findCeilingIndex(removed, time);
        if (removedIndex == removed.size()) {
            return addedIndex == added.size() ? null : added.get(addedIndex);
        }
        return addedIndex < added.size() && Row.compare(added.get(addedIndex), removed.get(removedIndex)) < 0
                ? added.get(addedIndex)
                : removed.get(removedIndex);
    }

    public boolean isRemoved(Row row) {
        return Collections.binarySearch(removed, row, SortedRows::compareRows) >= 0;
    }

    /** Drops each added row that equals a retraction in {@code order}, and returns the other retractions. */
    private List<Row> cancelAddedRows(List<Row> retractions, Comparator<Row> order) {
        retractions.sort(order);
        List<Row> remainingRetractions = new ArrayList<>();
        int keptCount = 0;
        int index = 0;
        for (Row retraction : retractions) {
            while (index < added.size() && order.compare(added.get(index), retraction) < 0) {
                added.set(keptCount++, added.get(index++));
            }
            if (index < added.size() && order.compare(added.get(index), retraction) == 0) {
                index++;
            } else {
                remainingRetractions.add(retraction);
            }
        }
        added.subList(keptCount, index).clear();
        return remainingRetractions;
    }
}
