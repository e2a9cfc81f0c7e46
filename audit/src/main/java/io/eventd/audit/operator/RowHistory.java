package io.eventd.audit.operator;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.audit.report.UnverifiableReason;
import io.eventd.core.Limits;
import org.jspecify.annotations.Nullable;

/** Emits the rows of one key of a table: the current one, and the replaced ones whose retraction a lookup may still hold. */
final class RowHistory {
    private final ReferenceTable table;
    private final long minCompleteTime;
    private @Nullable KeyedRow currentRow;
    private @Nullable ChangeRecord lastChange;
    private long replacementTime = MIN_TIME;
    private long minRowTime = Long.MAX_VALUE;
    private long maxRowTime = Long.MIN_VALUE;

    /** A change that is read after one that supersedes it adds no row, and so delays no retraction. */
    private boolean dependsOnReadOrder;

    /** @param minCompleteTime every lookup has emitted the changes that are due at this time */
    RowHistory(ReferenceTable table, long minCompleteTime) {
        this.table = table;
        this.minCompleteTime = minCompleteTime;
    }

    /** @param row the key's row after {@code change}, or null for a deletion */
    void applyChange(ChangeRecord change, @Nullable KeyedRow row) {
        dependsOnReadOrder |= lastChange != null
                && lastChange.position().partitionIndex() != change.position().partitionIndex();
        lastChange = change;
        long previousReplacementTime = replacementTime;
        if (row != null) {
            replacementTime = Math.max(
                    replacementTime, Math.min(row.time(), change.timestamp() + Limits.MAX_REPLACEMENT_DELAY_MILLIS));
            minRowTime = Math.min(minRowTime, row.time());
            maxRowTime = Math.max(maxRowTime, row.time());
        }
        if (replacementTime > minCompleteTime) {
            emitRow(new RowValidity(previousReplacementTime, replacementTime, true));
        }
        currentRow = row;
    }

    void applyTruncation() {
        currentRow = null;
        dependsOnReadOrder = true;
    }

    /** Call it once, after the key's last change. */
    void emitCurrentRow() {
        emitRow(new RowValidity(replacementTime, Long.MAX_VALUE, false));
        if (dependsOnReadOrder && replacementTime > minCompleteTime && minRowTime <= maxRowTime) {
            table.uncertainTimes().addRange(minRowTime, maxRowTime, UnverifiableReason.OPERATOR_TIMING);
        }
    }

    private void emitRow(RowValidity validity) {
        if (currentRow != null) {
            table.emitRow(currentRow.header().withValidity(validity), currentRow);
        }
    }
}
