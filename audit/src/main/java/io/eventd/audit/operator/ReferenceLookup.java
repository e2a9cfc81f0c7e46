package io.eventd.audit.operator;

import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.WatermarkRange;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.plan.LookupNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds to each row the version of a table's row with the greatest time at or before its own. If that is a deletion, it adds
 * the one of those versions that is last in the table's order.
 */
final class ReferenceLookup extends MatchingOperator {
    ReferenceLookup(LookupNode node, SpillDirectory spillDirectory) {
        super(node, node.alias(), node.key(), List.of(), spillDirectory);
    }

    @Override
    WatermarkRange computeMatchWatermark(WatermarkRange mainWatermark, WatermarkRange tableWatermark) {
        return tableWatermark;
    }

    @Override
    void emitRowsOfKey(
            String key,
            PeekingIterator<KeyedRow> rows,
            PeekingIterator<KeyedRow> versions,
            WatermarkRange tableWatermark) {
        KeyedRow newest = null;
        KeyedRow last = null;
        while (rows.hasNext(next -> next.key().equals(key))) {
            KeyedRow row = rows.next();
            while (versions.hasNext(other -> other.key().equals(key) && other.time() <= row.time())) {
                KeyedRow next = versions.next();
                if (!isIneffectiveTruncation(next, newest)) {
                    newest = next;
                    last = last != null && follows(last, next) ? last : next;
                }
            }
            KeyedRow version = newest != null && newest.deleted() ? last : newest;
            RowValidity validity = row.header().validity();
            if (!isReleased(row, Math.max(row.time(), validity.startTime()), tableWatermark)) {
                continue;
            }
            if (version != null && row.time() <= version.header().readWatermark()) {
                uncertainTimes().addTime(row.time(), UnverifiableReason.LATE_VERSION);
            }
            inheritUncertainty(row, inputs().getLast(), version == null ? Long.MIN_VALUE : version.time(), row.time());
            loadMatch(version == null || version.deleted() ? null : version);
            boolean holdsRetraction = validity.retracted() && !isReleased(row, validity.endTime(), tableWatermark);
            emitRow(holdsRetraction ? row.header().withValidity(validity.withPendingRetraction()) : row.header(), row);
        }
    }

    /** A truncation does not hide a row that the table received after it, even if that row has an earlier time. */
    private static boolean isIneffectiveTruncation(KeyedRow next, @Nullable KeyedRow current) {
        return next.header().lineage().equals(ReferenceTable.TRUNCATION_LINEAGE)
                && (current == null || follows(current, next));
    }

    private static boolean follows(KeyedRow version, KeyedRow other) {
        return version.header().position().compareTo(other.header().position()) > 0;
    }
}
