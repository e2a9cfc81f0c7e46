package io.eventd.engine.lookup;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.event.Event;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.row.Row;
import io.eventd.core.row.RowPosition;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.operator.RowBatch;
import io.eventd.engine.state.DrainedRows;
import io.eventd.engine.state.ExpiryTimers;
import io.eventd.engine.state.KeyState;
import io.eventd.engine.state.PendingRowBuffer;
import io.eventd.engine.state.SortedListStore;
import java.util.function.LongConsumer;

/** The {@link KeyVersions} of each key of a table. */
final class VersionStore {
    private final SortedListStore store;

    /** A version waits here until the table is complete for its time, so a snapshot writes each page once. */
    private final PendingRowBuffer newVersions;

    /** Each timer is a time from which a version of its key is obsolete. */
    private final ExpiryTimers pruneTimers;

    /** False if {@link #pruneVersions} would never have a cutoff, so that no timers accumulate. */
    private final boolean prunes;

    /**
     * With {@code time.field}, a record with a time before its key's deletion can be read at any time. The deletion hides
     * one that precedes it in the table's order, and selects the last of those that follow it. So it never expires.
     */
    private final boolean keepsLastDeletion;

    private final boolean enforcesDatabaseOrder;
    private final KeyVersions keyVersions = new KeyVersions();
    private final RowPosition positionCodec = new RowPosition();
    private final Event position = new Event(0);
    private final ByteReader order = new ByteReader();
    private final ByteWriter timePosition = new ByteWriter();
    private final ByteWriter encodedVersion = new ByteWriter();
    private final ByteReader keyView = new ByteReader();
    private final ByteReader versionView = new ByteReader();

    VersionStore(LookupNode node, OperatorContext context, long maxBufferBytes) {
        store = context.createListStore("versions", KeyVersions.LIST_COUNT, maxBufferBytes);
        newVersions = new PendingRowBuffer(context.state(), context.qualifyName("new-versions"), maxBufferBytes);
        pruneTimers = context.createExpiryTimers("prune-timers", maxBufferBytes / 4);
        prunes = node.input().rowSources().stream()
                .noneMatch(source -> source.isTable() && source.time().field() != null);
        keepsLastDeletion = node.table().time().field() != null;
        enforcesDatabaseOrder =
                node.tableNode().table().debezium() && node.table().time().field() == null;
    }

    void bufferVersions(int keyGroup, RowBatch versions) {
        while (versions.advance()) {
            Row row = versions.row();
            positionCodec.read(row, position);
            encodedVersion.clear().writeBlock(position.lineage);
            if (versions.weight() > 0) {
                timePosition.clear().write(row.array(), row.positionOffset(), Long.BYTES);
                ByteReader fields = row.openFields(versionView);
                Row.writeHeader(timePosition, Row.NO_WATERMARK, fields.readSize(), encodedVersion);
                encodedVersion.write(fields.array(), fields.position(), fields.remaining());
            }
            versionView.wrap(encodedVersion.array(), 0, encodedVersion.size());
            newVersions.add(keyGroup, versions.key(), row.time(), versionView);
        }
    }

    /** Makes the buffered versions up to {@code throughTime} visible, and removes their keys from {@code cache}. */
    void applyVersions(int keyGroup, long throughTime, VersionCache cache) {
        newVersions.drain(
                keyGroup,
                throughTime,
                batch -> store.updateKeys(keyGroup, batch.keys(), (keyIndex, state) -> {
                    cache.invalidateKey(batch.keys().viewKey(keyIndex, keyView));
                    insertVersions(keyGroup, batch, keyIndex, state);
                }));
    }

    /** Visits those of {@code keys} that have versions, for {@link KeyVersions#findVersion}. */
    void readVersions(int keyGroup, BytesDictionary keys, SortedListStore.KeyVisitor visitor) {
        store.readKeys(keyGroup, keys, visitor);
    }

    /** Removes versions that no lookup at or after {@code cutoffTime} needs. Call it at each barrier. */
    void pruneVersions(long cutoffTime) {
        pruneTimers.fireTimers(
                cutoffTime,
                (keyGroup, keys, lastTime) -> store.updateKeys(
                        keyGroup,
                        keys,
                        (keyIndex, state) -> keyVersions.pruneVersions(state, lastTime, keepsLastDeletion)));
    }

    void flush() {
        newVersions.flush();
    }

    private void insertVersions(int keyGroup, DrainedRows batch, int keyIndex, KeyState state) {
        ByteReader key = batch.keys().viewKey(keyIndex, keyView);
        LongConsumer timers = prunes ? time -> pruneTimers.addTimer(keyGroup, key, time) : time -> {};
        for (int row = batch.firstRow(keyIndex); row >= 0; row = batch.nextRow(row)) {
            ByteReader version = batch.viewPayload(row, versionView);
            version.readBlock(order);
            if (!enforcesDatabaseOrder || keyVersions.enforceDatabaseOrder(state, batch.time(row), order)) {
                keyVersions.insertVersion(state, batch.time(row), order, version, timers);
            }
        }
    }
}
