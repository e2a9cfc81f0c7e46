package io.eventd.engine.localagg;

import io.eventd.core.event.Event;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.metric.EvaluatedRow;
import io.eventd.core.metric.MetricRowCursor;
import io.eventd.engine.metric.AggregateHashTable;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * Batches the hash table updates of one metric. A lookup in a large table is dominated by cache misses, and the CPU
 * overlaps those only if the lookups are issued together.
 */
final class PrefetchBatch {
    private static final int CAPACITY = 32;

    /** A smaller table fits in the CPU cache, and is updated directly. */
    private static final int MIN_GROUPS_TO_PREFETCH = 2048;

    /** A row retains its buffers, so all larger events use the row at index 0. */
    private static final int MAX_BATCHED_EVENT_BYTES = 16 << 10;

    private final EvaluatedRow[] rows;
    private final AggregateHashTable[] tables = new AggregateHashTable[CAPACITY];
    private final int[] groupIndexes = new int[CAPACITY];
    private final int[] hashes = new int[CAPACITY];
    private int size;

    PrefetchBatch(CompiledMetric metric, int originIndex) {
        rows = Stream.generate(() -> metric.createRow().setOriginIndex(originIndex))
                .limit(CAPACITY)
                .toArray(EvaluatedRow[]::new);
    }

    /** Evaluates the metric's inputs for one row. If that throws, nothing is added. */
    void addRow(Event event, CompiledMetric metric, AggregateHashTable table) {
        if (size == CAPACITY || isLarge(event)) {
            flush();
        }
        EvaluatedRow row = rows[size];
        metric.evaluate(event, row);
        if (size == 0 && table.size() < MIN_GROUPS_TO_PREFETCH) {
            table.addRow(table.findOrAddGroup(row), row);
        } else {
            tables[size++] = table;
        }
    }

    /**
     * Adds the cursor's current row and all that follow. If one cannot be evaluated, none is added: rows are buffered
     * until the last is evaluated, and those that do not fit are evaluated twice.
     */
    void addRows(Event event, MetricRowCursor cursor, AggregateHashTable table) {
        if (size > CAPACITY / 2 || isLarge(event)) {
            flush();
        }
        int endIndex = isLarge(event) ? 1 : CAPACITY;
        int newSize = size;
        do {
            cursor.metric().evaluate(event, rows[Math.min(newSize++, endIndex - 1)]);
        } while (cursor.advance(event));
        if (newSize <= endIndex) {
            Arrays.fill(tables, size, newSize, table);
            size = newSize;
            return;
        }
        for (cursor.rewind(); cursor.advance(event); ) {
            addRow(event, cursor.metric(), table);
        }
    }

    private static boolean isLarge(Event event) {
        return event.value != null && event.value.remaining() > MAX_BATCHED_EVENT_BYTES;
    }

    void flush() {
        for (int index = 0; index < size; index++) {
            hashes[index] = tables[index].keys().computeSlotHash(rows[index].groupKey());
        }
        for (int index = 0; index < size; index++) {
            tables[index].keys().prefetch(hashes[index]);
        }
        for (int index = 0; index < size; index++) {
            groupIndexes[index] = tables[index].findOrAddGroup(rows[index], hashes[index]);
        }
        for (int index = 0; index < size; index++) {
            tables[index].addRow(groupIndexes[index], rows[index]);
        }
        size = 0;
    }
}
