package io.eventd.dashboard.topn;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.dashboard.topn.SortOrder.Column;
import io.eventd.redis.client.ResultScanner;
import io.eventd.redis.store.ResultNamespace;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows of a scan, and keeps the first ones in a {@link SortOrder}. Its memory depends only on their number. An
 * instance is used once.
 */
public final class RowSelector implements ResultScanner.Visitor {
    private static final int MIN_SPARE_CAPACITY = 1000;

    private final SortOrder order;
    private final boolean isRanking;
    private final @Nullable Predicate<String> groupFilter;
    private final @Nullable TopNEntry after;
    private final int limit;
    private final SortKeyReader keyReader;
    private final Value scratchKey = new Value();
    private final List<TopNEntry> entries = new ArrayList<>();

    /** No entry after this one can be among the first {@code limit}. */
    private @Nullable TopNEntry threshold;

    private long rowCount;
    private long matchCount;

    /**
     * @param isRanking whether each result holds several rows
     * @param groupFilter null matches every group
     * @param after only the rows after this one are kept; null keeps them from the first
     */
    public RowSelector(
            SortOrder order,
            boolean isRanking,
            @Nullable Predicate<String> groupFilter,
            @Nullable TopNEntry after,
            int limit) {
        this.order = order;
        this.isRanking = isRanking;
        this.groupFilter = groupFilter;
        this.after = after;
        this.limit = limit;
        keyReader = order.column() instanceof Column.NamedValue(String name, ZoneId zone)
                ? new SortKeyReader(name, zone)
                : new SortKeyReader("", ZoneOffset.UTC);
    }

    @Override
    public boolean visitGroup(ResultNamespace namespace, byte[] group) {
        if (isRanking) {
            return true;
        }
        if (groupFilter != null && !groupFilter.test(new String(group, UTF_8))) {
            rowCount++;
            return false;
        }
        if (order.column() instanceof Column.NamedValue) {
            return true;
        }
        addMatch(namespace, group, scratchKey);
        return false;
    }

    @Override
    public void visitValue(ResultNamespace namespace, byte[] group, byte[] value) {
        if (isRanking) {
            keyReader.forEachRankingEntry(namespace, value, (entryGroup, key) -> {
                if (groupFilter == null || groupFilter.test(entryGroup)) {
                    addMatch(namespace, entryGroup.getBytes(UTF_8), key);
                } else {
                    rowCount++;
                }
            });
        } else {
            addMatch(namespace, group, keyReader.readStoredKey(namespace, value));
        }
    }

    /** @param valueKey is ignored unless the rows are sorted by a value */
    private void addMatch(ResultNamespace namespace, byte[] group, Value valueKey) {
        rowCount++;
        matchCount++;
        Value key = switch (order.column()) {
            case Column.NamedValue _ -> valueKey;
            case Column.WindowStart _ -> scratchKey.setLong(Objects.requireNonNull(namespace.windowStart()));
            case Column.Group _ -> computeGroupKey(group);
        };
        TopNEntry candidate = TopNEntry.of(namespace, group, key, order.direction());
        if ((threshold == null || candidate.compareTo(threshold) < 0)
                && (after == null || candidate.compareTo(after) > 0)) {
            entries.add(candidate);
            if (entries.size() >= limit + Math.max(MIN_SPARE_CAPACITY, limit / 2)) {
                discardExcessEntries();
            }
        }
    }

    private Value computeGroupKey(byte[] group) {
        if (!Numbers.parse(group, 0, group.length, scratchKey)) {
            scratchKey.startText().write(group);
        }
        return scratchKey;
    }

    private void discardExcessEntries() {
        if (entries.size() > limit) {
            QuickSelect.partitionAt(entries, limit - 1);
            entries.subList(limit, entries.size()).clear();
            threshold = entries.getLast();
        }
    }

    /** Returns the first {@code limit} entries in order, except for the first {@code skippedCount} of them. */
    public List<TopNEntry> listEntries(int skippedCount) {
        discardExcessEntries();
        if (skippedCount >= entries.size()) {
            return List.of();
        }
        QuickSelect.partitionAt(entries, skippedCount);
        return entries.subList(skippedCount, entries.size()).stream().sorted().toList();
    }

    public long getRowCount() {
        return rowCount;
    }

    /** Returns the number of rows that passed the group filter. */
    public long getMatchCount() {
        return matchCount;
    }
}
