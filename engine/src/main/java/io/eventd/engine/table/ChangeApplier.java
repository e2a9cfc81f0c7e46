package io.eventd.engine.table;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.plan.TableNode;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.engine.operator.RowCollector;
import io.eventd.engine.state.DrainedRows;
import org.jspecify.annotations.Nullable;

/** Applies upserts, deletions and truncations to the entries of one key group, key by key. */
final class ChangeApplier {
    private static final String UNKNOWN_VALUE_DETAIL =
            "Debezium omitted an unchanged TOAST value, and the table has no earlier row with this key, so the field is"
                    + " null until it changes; have the database log whole rows (REPLICA IDENTITY FULL)";
    private static final String UNKNOWN_KEY_DETAIL =
            "before has 0 or empty text in the table's key, and no row with that key has this record's key, so no row is"
                    + " deleted; set key to the primary key, or have the database log whole rows (REPLICA IDENTITY FULL)";

    private final boolean debezium;
    private final ChangeEmitter emitter;
    private final RowCollector output;
    private final UnchangedValueMerger valueMerger = new UnchangedValueMerger();
    private final ByteReader key = new ByteReader();
    private final ByteReader payload = new ByteReader();
    private TableEntry current = new TableEntry();
    private TableEntry change = new TableEntry();
    private boolean hasCurrent;
    private long maxDatabaseTime;

    ChangeApplier(TableNode node, ChangeEmitter emitter, RowCollector output) {
        debezium = node.table().debezium();
        this.emitter = emitter;
        this.output = output;
    }

    /** Returns the greatest time of the database's clock in a change since the start of this subtask, or 0. */
    long getMaxDatabaseTime() {
        return maxDatabaseTime;
    }

    void applyChanges(DrainedRows changes, KeyGroupState state) {
        long oldDeletionCount = state.deletionCount;
        int oldTopicCount = state.topics.size();
        state.entries.updateEntries(
                changes.keys(),
                (keyIndex, oldEntry, newEntry) -> updateEntry(changes, keyIndex, oldEntry, newEntry, state));
        if (state.deletionCount != oldDeletionCount || state.topics.size() != oldTopicCount) {
            state.writeMetadata();
        }
    }

    /** Deletes the topic's rows that precede {@code truncation}. Other partitions may be ahead of it, or behind. */
    void applyTruncation(TableEntry truncation, KeyGroupState state) {
        BytesDictionary keys = new BytesDictionary();
        state.entries.scanEntries((entryKey, entry) -> {
            if (current.readEntry(state.topics, entry).getTopic().equals(truncation.getTopic())) {
                keys.add(entryKey);
            }
        });
        state.entries.updateEntries(keys, (keyIndex, oldEntry, newEntry) -> {
            keys.viewKey(keyIndex, key);
            loadEntry(oldEntry, state);
            if (truncation.supersedes(current)) {
                emitter.emitRemoval(key, current, truncation);
                current.isTruncated = true;
                hasCurrent = emitter.mayFollowVisibleRows(truncation);
            } else {
                emitter.emitEarlierTruncation(key, truncation);
            }
            return storeEntry(newEntry, state);
        });
        state.writeMetadata();
    }

    private boolean updateEntry(
            DrainedRows changes,
            int keyIndex,
            @Nullable ByteReader oldEntry,
            ByteWriter newEntry,
            KeyGroupState state) {
        changes.keys().viewKey(keyIndex, key);
        loadEntry(oldEntry, state);
        for (int row = changes.firstRow(keyIndex); row >= 0; row = changes.nextRow(row)) {
            change.readChange(changes.viewPayload(row, payload));
            if (!debezium || (trackDeletion(state) && trackRecordKey(state))) {
                applyChange(state);
            }
        }
        return storeEntry(newEntry, state);
    }

    private void loadEntry(@Nullable ByteReader oldEntry, KeyGroupState state) {
        hasCurrent = oldEntry != null;
        if (oldEntry == null) {
            current.deletionPartitions.clear();
            current.recordKeys.clear();
        } else if (!current.readEntry(state.topics, oldEntry).hasRow()) {
            state.deletionCount--;
        }
    }

    private boolean storeEntry(ByteWriter newEntry, KeyGroupState state) {
        if (hasCurrent) {
            state.deletionCount += current.hasRow() ? 0 : 1;
            current.writeEntry(state.topics, newEntry);
        }
        return hasCurrent;
    }

    /** Updates {@link TableEntry#deletionPartitions}. Returns false for a tombstone that only repeats a deletion. */
    private boolean trackDeletion(KeyGroupState state) {
        PartitionSet partitions = current.deletionPartitions;
        if (change.isTombstone()) {
            return !partitions.contains(change.computePartitionId(state.topics));
        }
        if (change.isDeletion) {
            partitions.add(change.computePartitionId(state.topics));
        } else if (!partitions.isEmpty()) {
            partitions.remove(change.computePartitionId(state.topics));
        }
        return true;
    }

    /** Updates {@link TableEntry#recordKeys}. Returns false if the change must be ignored. */
    private boolean trackRecordKey(KeyGroupState state) {
        if (change.getRecordKeyHash() == 0 || (change.isDeletion && !change.isConditionalDeletion())) {
            return true;
        }
        RecordKeys recordKeys = current.recordKeys;
        long partitionId = change.computePartitionId(state.topics);
        boolean hasLastRow = recordKeys.seekPartition(partitionId);
        if (hasLastRow && change.getLogPosition().precedes(recordKeys.getLogPosition())) {
            // It is redelivered.
            return false;
        }
        if (!change.isDeletion) {
            recordKeys.put(partitionId, change.getRecordKeyHash(), change.getLogPosition());
            return true;
        }
        if (!hasLastRow || recordKeys.getHash() != change.getRecordKeyHash()) {
            output.rejectRow(1, change.row, new RejectedException(RejectionReason.BAD_VALUE, UNKNOWN_KEY_DETAIL));
            return false;
        }
        // The row may have got another key since, unnoticed. A later row of another partition must then stay.
        change.moveAfter(recordKeys.getLogPosition());
        return true;
    }

    private void applyChange(KeyGroupState state) {
        if (change.getLogPosition().isKnown()) {
            maxDatabaseTime = Math.max(maxDatabaseTime, change.getLogPosition().timeMillis);
        }
        boolean followsCurrentInPartition = hasCurrent && change.hasSamePartition(current);
        if (followsCurrentInPartition) {
            change.maxTimestamp = Math.max(change.maxTimestamp, current.maxTimestamp);
        }
        TableEntry truncation = state.findTruncationAfter(change);
        if (isRedelivered(truncation)) {
            return;
        }
        change.isTruncated = truncation != null;
        boolean isSuperseded = hasCurrent && !change.supersedes(current);
        mergeUnchangedValues(!isSuperseded && !change.isTruncated);
        if (isSuperseded) {
            emitter.emitSupersededChange(key, change, current);
        } else {
            emitter.emitChange(key, hasCurrent ? current : null, change);
        }
        if (truncation != null) {
            emitter.emitLaterTruncations(key, change, state.listTruncationsAfter(change));
        }
        if (!isSuperseded) {
            replaceCurrent(followsCurrentInPartition);
            hasCurrent = truncation == null || emitter.mayFollowVisibleRows(truncation);
        }
    }

    /**
     * A redelivered change precedes another in the database, but follows it in Kafka. A change in another partition may do
     * so at its first delivery, so it is only superseded, unless no lookup can see it.
     */
    private boolean isRedelivered(@Nullable TableEntry truncation) {
        if (truncation != null
                && (change.hasSamePartition(truncation) || change.maxTimestamp > truncation.maxTimestamp)) {
            return true;
        }
        return hasCurrent
                && change.precedesInDatabase(current)
                && (change.hasSamePartition(current)
                        || (change.maxTimestamp > current.maxTimestamp && emitter.isHiddenBy(change, current)));
    }

    private void mergeUnchangedValues(boolean reportsUnknownValue) {
        if (!debezium || change.isDeletion || !valueMerger.hasPlaceholder(change)) {
            return;
        }
        boolean hasPreviousRow = hasCurrent && !current.isDeletion && (change.isTruncated || !current.isTruncated);
        if (!hasPreviousRow && reportsUnknownValue) {
            output.rejectRow(1, change.row, new RejectedException(RejectionReason.BAD_VALUE, UNKNOWN_VALUE_DETAIL));
        }
        valueMerger.mergeValues(change, hasPreviousRow ? current : null);
    }

    private void replaceCurrent(boolean followsCurrentInPartition) {
        if (followsCurrentInPartition && current.isDeletion && change.isTombstone()) {
            // The earlier deletion may have a log position, which is what detects a redelivery.
            current.maxTimestamp = change.maxTimestamp;
            return;
        }
        change.deletionPartitions.copyFrom(current.deletionPartitions);
        change.recordKeys.copyFrom(current.recordKeys);
        TableEntry replaced = current;
        current = change;
        change = replaced;
    }
}
