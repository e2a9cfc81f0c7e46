package io.eventd.engine.table;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.TableNode;
import io.eventd.core.row.Row;
import io.eventd.engine.operator.KeyedOperator;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.operator.RowBatch;
import io.eventd.engine.state.PendingRowBuffer;
import io.eventd.engine.watermark.NodeProgress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * Keeps the last change of each key of a table. Changes are buffered until the barrier or a memory limit, so that each
 * key is read and written once for all its changes.
 *
 * <p>A deletion stays as an entry for a while, so that an older change cannot bring its row back: one that is
 * redelivered, or one from a partition that is read later. So does a truncated row that a lookup may have seen, because
 * an earlier truncation that is read later must find its key.
 */
public final class TableOperator implements KeyedOperator {
    private static final long DELETION_RETENTION_MILLIS = Duration.ofHours(1).toMillis();

    /** A sweep reads all entries, so it waits until one in this many is a deletion. */
    private static final int MAX_ENTRIES_PER_SWEPT_DELETION = 4;

    /** All key groups become due at about the same time, and one barrier must not read the whole table. */
    private static final long MAX_SWEPT_ENTRIES_PER_BARRIER = 100_000;

    /** Changes with equal times are drained in the order of their arrival. */
    private static final long BUFFER_TIME = 0;

    private final PendingRowBuffer pendingChanges;
    private final long maxBufferedBytes;
    private final ChangeApplier applier;

    /** By key group, starting at the subtask's first. */
    private final List<KeyGroupState> keyGroups;

    private final TableEntry entry = new TableEntry();
    private final ByteWriter changeBytes = new ByteWriter();
    private final ByteReader changeReader = new ByteReader();
    private long bufferedBytes;

    public TableOperator(TableNode node, PipelinePlan plan, OperatorContext context) {
        pendingChanges =
                new PendingRowBuffer(context.state(), context.qualifyName("changes"), context.maxBufferBytes() / 4);
        maxBufferedBytes = context.maxBufferBytes() / 8;
        applier = new ChangeApplier(node, new ChangeEmitter(node, plan, context.output()), context.output());
        int[] ownKeyGroups = context.keyGroups().listKeyGroups();
        long maxCacheBytes = context.maxBufferBytes() * 3 / 4 / ownKeyGroups.length;
        keyGroups = Arrays.stream(ownKeyGroups)
                .mapToObj(keyGroup -> new KeyGroupState(context, keyGroup, maxCacheBytes))
                .toList();
    }

    @Override
    public void processRows(int keyGroup, int inputIndex, RowBatch rows) {
        bufferedBytes += rows.remainingEntries().remaining();
        while (rows.advance()) {
            if (rows.weight() == 0) {
                truncateRows(keyGroups.get(keyGroup - keyGroups.getFirst().keyGroup), rows.row());
            } else {
                TableEntry.writeChange(rows.weight() < 0, rows.row(), changeBytes.clear());
                pendingChanges.add(
                        keyGroup,
                        rows.key(),
                        BUFFER_TIME,
                        changeReader.wrap(changeBytes.array(), 0, changeBytes.size()));
            }
        }
        if (bufferedBytes > maxBufferedBytes) {
            applyAllChanges();
        }
    }

    @Override
    public void advance(List<NodeProgress> inputs) {
        applyAllChanges();
        long watermark = inputs.get(MAIN_INPUT).watermark();
        long sweptEntryCount = 0;
        for (KeyGroupState state : keyGroups) {
            if (sweptEntryCount < MAX_SWEPT_ENTRIES_PER_BARRIER && isSweepDue(state, watermark)) {
                sweptEntryCount += state.entries.estimateEntryCount();
                sweepDeletions(state, watermark);
            }
        }
    }

    private void applyAllChanges() {
        keyGroups.forEach(this::applyChanges);
        bufferedBytes = 0;
    }

    private void applyChanges(KeyGroupState state) {
        pendingChanges.drain(state.keyGroup, BUFFER_TIME, changes -> applier.applyChanges(changes, state));
    }

    private void truncateRows(KeyGroupState state, Row row) {
        TableEntry.writeChange(true, row, changeBytes.clear());
        TableEntry truncation = new TableEntry().readChange(ByteReader.of(changeBytes.toByteArray()));
        applyChanges(state);
        if (state.addTruncation(truncation)) {
            applier.applyTruncation(truncation, state);
        }
    }

    private static boolean isSweepDue(KeyGroupState state, long watermark) {
        return state.deletionCount > 0
                && watermark >= state.lastSweepTime + DELETION_RETENTION_MILLIS
                && state.deletionCount * MAX_ENTRIES_PER_SWEPT_DELETION >= state.entries.estimateEntryCount();
    }

    private void sweepDeletions(KeyGroupState state, long watermark) {
        state.deletionCount -= state.entries.removeEntries(
                (key, storedEntry) -> isExpired(entry.readEntry(state.topics, storedEntry), state, watermark));
        state.lastSweepTime = watermark;
        state.writeMetadata();
    }

    private boolean isExpired(TableEntry stored, KeyGroupState state, long watermark) {
        if (!stored.isTruncated) {
            return isExpiredDeletion(stored, watermark);
        }
        TableEntry truncation = Objects.requireNonNullElse(state.findTruncationAfter(stored), stored);
        return truncation.maxTimestamp + DELETION_RETENTION_MILLIS <= watermark;
    }

    /** A connector may be down for any time before it redelivers, so its deletions age by the database's clock. */
    private boolean isExpiredDeletion(TableEntry deletion, long watermark) {
        long databaseTime = deletion.getLogPosition().isKnown() ? deletion.getLogPosition().timeMillis : 0;
        return deletion.isDeletion
                && deletion.maxTimestamp + DELETION_RETENTION_MILLIS <= watermark
                && (databaseTime == 0 || databaseTime + DELETION_RETENTION_MILLIS <= applier.getMaxDatabaseTime());
    }
}
