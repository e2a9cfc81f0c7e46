package io.eventd.engine.operator;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.result.RejectedException;
import io.eventd.core.row.Row;
import org.jspecify.annotations.Nullable;

/**
 * Receives the output of a keyed operator, and retains no argument. A {@code weight} is 1, or -1 for a retraction, which
 * must follow the row that it retracts and repeat its arguments. An output row has the time and position of {@code row}.
 */
public interface RowCollector {
    /** Emits a row in which the alias refers to {@code match}, which is null if there is none, and for a table. */
    void collectRow(int weight, Row row, @Nullable Row match);

    /** Emits a row with {@code results}: the number of calls, then each result as {@code FieldCodec} writes it. */
    void collectSequenceRow(int weight, Row row, ByteReader results);

    /**
     * Sends a version of a table's row to the table's lookups, where it has the same key and key group. It applies from
     * the time of {@code row}.
     *
     * @param weight -1 for a deletion, of whose {@code row} only the time and position are read
     * @param order a {@link VersionOrder}, which the lookups receive as the lineage of the row
     */
    void collectVersion(int weight, ByteReader key, Row row, ByteWriter order);

    /** Emits a dead letter for a row of the main input, in place of its output. A retraction is dropped. */
    void rejectRow(int weight, Row row, RejectedException rejection);
}
