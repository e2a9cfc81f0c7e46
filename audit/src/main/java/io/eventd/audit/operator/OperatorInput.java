package io.eventd.audit.operator;

import io.eventd.audit.row.OriginRows;
import io.eventd.audit.sort.ExternalSorter;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.Expression;
import io.eventd.core.plan.StreamNode;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects the rows of one input of a keyed operator, and sorts them by key, time and position. */
public final class OperatorInput {
    private final StreamNode node;
    private final List<Expression> key;
    private final boolean keepsNullKeys;
    private final ExternalSorter sorter;
    private final Map<FieldPath, Integer> fieldIndexes = new LinkedHashMap<>();
    private final UncertainTimes uncertainTimes = new UncertainTimes();
    private final ByteWriter buffer = new ByteWriter();

    OperatorInput(StreamNode node, List<Expression> key, boolean keepsNullKeys, ExternalSorter sorter) {
        this.node = node;
        this.key = key;
        this.keepsNullKeys = keepsNullKeys;
        this.sorter = sorter;
    }

    public StreamNode node() {
        return node;
    }

    public UncertainTimes uncertainTimes() {
        return uncertainTimes;
    }

    /**
     * All expressions downstream must have been compiled, since they determine the fields.
     *
     * @param inputNode {@link #node()} in the epoch of {@code origin}
     */
    public RowProjection compileProjection(OriginRows origin, StreamNode inputNode) {
        return new RowProjection(origin, inputNode, key, fieldIndexes.keySet());
    }

    /** Adds the row that {@link RowProjection#projectRows} returned at {@code rowIndex}. */
    public void addRow(RowHeader originHeader, int rowIndex, ProjectedRow content) {
        if (keepsNullKeys || !content.hasNullKey()) {
            addRow(new KeyedRow(
                    originHeader.prependToLineage(content.pathIndex()).appendToLineage(rowIndex), content, false));
        }
    }

    void addRow(KeyedRow row) {
        buffer.clear().writeString(row.key());
        row.write(buffer);
        sorter.add(buffer);
    }

    /** Returns the index of the field in each row. */
    int registerField(FieldPath path) {
        return fieldIndexes.computeIfAbsent(path, _ -> fieldIndexes.size());
    }

    /** Returns the rows by key, in the order of {@link #compareKeys}. Call it once, after the last row was added. */
    PeekingIterator<KeyedRow> sortRows() {
        return new PeekingIterator<>(sorter, in -> {
            in.skip(in.readSize());
            return KeyedRow.read(in);
        });
    }

    static int compareKeys(String first, String second) {
        return Arrays.compareUnsigned(encodeKey(first), encodeKey(second));
    }

    private static byte[] encodeKey(String key) {
        ByteWriter encoded = new ByteWriter();
        encoded.writeString(key);
        return encoded.toByteArray();
    }
}
