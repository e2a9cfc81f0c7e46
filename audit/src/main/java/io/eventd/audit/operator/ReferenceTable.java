package io.eventd.audit.operator;

import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.scope.WatermarkRange;
import io.eventd.audit.sort.ExternalSorter;
import io.eventd.audit.sort.OrderedEncoding;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.TableChange;
import io.eventd.core.plan.TableNode;
import io.eventd.core.row.FieldCodec;
import io.eventd.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Applies the changes of each key in order. It emits the last row of each key, and sends every version to its lookups. */
public final class ReferenceTable extends ReferenceOperator {
    private static final byte[] UNAVAILABLE_FIELD = encodeField(new Value().setText(TableChange.UNAVAILABLE_VALUE));
    private static final byte[] NULL_FIELD = encodeField(new Value());

    /** The lineage of the version that a truncation sends. */
    static final List<Long> TRUNCATION_LINEAGE = List.of(0L);

    private final SpillDirectory spillDirectory;
    private final ExternalSorter changesByPartition;
    private final SortedSet<String> topics = new TreeSet<>();
    private final List<ChangeRecord> truncations = new ArrayList<>();
    private final Map<OperatorInput, RowProjection> projectionsByLookup = new LinkedHashMap<>();
    private final ByteWriter buffer = new ByteWriter();
    private boolean lacksEarlierChanges;
    private long minCompleteTime = Long.MAX_VALUE;

    ReferenceTable(TableNode node, SpillDirectory spillDirectory) {
        super(node, List.of(new OperatorInput(node.source(), List.of(), true, spillDirectory.createInputSorter())));
        this.spillDirectory = spillDirectory;
        changesByPartition = spillDirectory.createInputSorter();
    }

    /** Adds the table input of a lookup, whose fields must all be known. */
    public void addLookup(OperatorInput versions) {
        projectionsByLookup.put(versions, versions.compileProjection(this, versions.node()));
    }

    /**
     * Declares that Kafka has deleted changes, each of which preceded the retained changes of its key. A lookup is then
     * certain only if it finds a version.
     */
    public void markEarlierChangesDeleted(boolean currentRowsKnown) {
        lacksEarlierChanges = true;
        if (!currentRowsKnown) {
            uncertainTimes().addRange(Long.MIN_VALUE, Long.MAX_VALUE, UnverifiableReason.INPUT_DELETED);
        }
        markVersionsDeleted(Long.MIN_VALUE);
    }

    /** Declares that every lookup of this table's rows has emitted the changes that are due at {@code time}. */
    public void setMinCompleteTime(long time) {
        minCompleteTime = time;
    }

    public void addChange(ChangeRecord change) {
        topics.add(change.topic());
        buffer.clear().writeString(change.row().key());
        change.write(change.position().write(buffer));
        changesByPartition.add(buffer);
    }

    /** Accepts truncations in any order. */
    public void addTruncation(ChangeRecord truncation) {
        truncations.add(truncation);
    }

    /** Sorts the truncations by Kafka timestamp, and removes those that were delivered again. */
    private void sortTruncations() {
        List<ChangeRecord> sorted = truncations.stream()
                .sorted(Comparator.comparingLong(ChangeRecord::timestamp)
                        .thenComparingLong(
                                truncation -> truncation.logPosition().offset()))
                .toList();
        truncations.clear();
        for (ChangeRecord truncation : sorted) {
            if (truncations.stream()
                    .noneMatch(earlier -> truncation.precedesInDatabase(earlier)
                            || (truncation.logPosition().isKnown()
                                    && truncation.topic().equals(earlier.topic())
                                    && truncation.logPosition().equals(earlier.logPosition())))) {
                truncations.add(truncation);
            }
        }
    }

    @Override
    void emitRows(List<WatermarkRange> watermarks) {
        sortTruncations();
        PeekingIterator<ChangeRecord> changes = sortAcrossPartitions();
        while (changes.hasNext()) {
            applyChangesOfKey(changes.peek().row().key(), changes);
        }
    }

    /**
     * Merges the partitions of each key by timestamp and then by log position, and keeps the order within each. It omits
     * the tombstones that repeat a deletion, and what {@link PartitionChangeFilter} omits.
     */
    private PeekingIterator<ChangeRecord> sortAcrossPartitions() {
        PeekingIterator<ChangeRecord> changes = new PeekingIterator<>(changesByPartition, ReferenceTable::readChange);
        ExternalSorter changesByTimestamp = spillDirectory.createSorter();
        while (changes.hasNext()) {
            addChangesOfPartition(changes.peek(), changes, changesByTimestamp);
        }
        return new PeekingIterator<>(changesByTimestamp, in -> {
            in.skip(in.readSize());
            OrderedEncoding.readLongs(in);
            EventPosition.read(in);
            return ChangeRecord.read(in);
        });
    }

    /** Consumes the changes that have the key and the partition of {@code first}. */
    private void addChangesOfPartition(ChangeRecord first, PeekingIterator<ChangeRecord> changes, ExternalSorter out) {
        String key = first.row().key();
        long topicIndex = topics.headSet(first.topic()).size();
        long maxTimestamp = first.timestamp();
        ChangeRecord.DatabasePosition maxPosition = first.logPosition();
        boolean followsDeletion = false;
        PartitionChangeFilter filter = new PartitionChangeFilter();
        while (changes.hasNext(next -> next.row().key().equals(key) && next.hasSamePartition(first))) {
            ChangeRecord change = changes.next();
            if (change.isTombstone() && followsDeletion) {
                continue;
            }
            followsDeletion = change.row().deleted() && !change.isTombstone();
            maxTimestamp = Math.max(maxTimestamp, change.timestamp());
            if (ChangeRecord.DatabasePosition.OFFSET_ORDER.compare(change.logPosition(), maxPosition) > 0) {
                maxPosition = change.logPosition();
            }
            buffer.clear().writeString(key);
            OrderedEncoding.writeLongs(
                    buffer, List.of(maxTimestamp, topicIndex, maxPosition.commitOffset(), maxPosition.offset()));
            filter.filterChange(change.withTimestamp(maxTimestamp)).ifPresent(effective -> {
                effective.write(effective.position().write(buffer));
                out.add(buffer);
            });
        }
    }

    private static ChangeRecord readChange(ByteReader in) {
        in.skip(in.readSize());
        EventPosition.read(in);
        return ChangeRecord.read(in);
    }

    private void applyChangesOfKey(String key, PeekingIterator<ChangeRecord> changes) {
        RowHistory history = new RowHistory(this, minCompleteTime);
        ChangeRecord current = null;
        ChangeRecord last = null;
        ChangeRecord lastWithPosition = null;
        VersionPositions positions = new VersionPositions();
        while (changes.hasNext(next -> next.row().key().equals(key))) {
            ChangeRecord change = changes.next();
            if (truncations.stream()
                    .anyMatch(truncation ->
                            change.precedesInDatabase(truncation) && truncation.precedesInKafka(change))) {
                continue;
            }
            if (lastWithPosition != null && change.isSupersededBy(lastWithPosition)) {
                if (!change.hasSamePartition(lastWithPosition) && isVisibleBefore(change, lastWithPosition)) {
                    applyChange(current, change, positions.findReservedPosition(change));
                }
                continue;
            }
            ChangeRecord previous = applyTruncations(last, change, history, positions) ? null : current;
            if (!change.row().deleted() && (previous == null || !previous.hasSamePartition(change))) {
                positions.reserveIndexBefore(change);
            }
            current = applyChange(previous, change, positions.assignNextPosition());
            last = change;
            history.applyChange(change, current == null ? null : current.row());
            lastWithPosition = change.logPosition().isKnown() ? change : lastWithPosition;
        }
        applyTruncations(last, null, history, positions);
        history.emitCurrentRow();
    }

    /** Without {@code time.field}, a row does not apply from a Kafka timestamp after that of the change that supersedes it. */
    private boolean isVisibleBefore(ChangeRecord change, ChangeRecord later) {
        return change.row().deleted() || node().time().field() != null || change.versionTime() < later.versionTime();
    }

    /** Applies the truncations between two consecutive changes of a key, and returns true if there is one. */
    private boolean applyTruncations(
            @Nullable ChangeRecord last, @Nullable ChangeRecord next, RowHistory history, VersionPositions positions) {
        boolean truncated = false;
        for (ChangeRecord truncation : truncations) {
            if (last != null
                    && last.topic().equals(truncation.topic())
                    && precedes(last, truncation)
                    && (next == null || !precedes(next, truncation))) {
                KeyedRow deletion =
                        new KeyedRow(truncation.row().header(), last.row().content(), true);
                sendVersion(deletion, truncation.versionTime(), positions.assignNextPosition(), TRUNCATION_LINEAGE);
                if (node().time().field() == null && last.versionTime() > truncation.versionTime()) {
                    sendVersion(deletion, last.versionTime(), positions.assignNextPosition(), TRUNCATION_LINEAGE);
                }
                history.applyTruncation();
                truncated = true;
            }
        }
        return truncated;
    }

    private static boolean precedes(ChangeRecord first, ChangeRecord second) {
        return first.precedesInDatabase(second) || (!second.precedesInDatabase(first) && first.precedesInKafka(second));
    }

    /** Sends the version of {@code change}. Returns the key's row after it, or null if it has none. */
    private @Nullable ChangeRecord applyChange(
            @Nullable ChangeRecord current, ChangeRecord change, EventPosition position) {
        List<byte[]> fields = new ArrayList<>(change.row().content().fields());
        for (int index = 0; index < fields.size(); index++) {
            if (Arrays.equals(fields.get(index), UNAVAILABLE_FIELD)) {
                fields.set(
                        index,
                        current == null
                                ? NULL_FIELD
                                : current.row().content().fields().get(index));
                if (current == null && lacksEarlierChanges) {
                    uncertainTimes().addTime(change.row().time(), UnverifiableReason.INPUT_DELETED);
                    markVersionsDeleted(change.versionTime());
                }
            }
        }
        KeyedRow row = change.row();
        ChangeRecord merged =
                change.withRow(new KeyedRow(row.header(), ProjectedRow.ofTable(row.key(), fields), row.deleted()));
        sendVersion(merged.row(), merged.versionTime(), position, List.of());
        return row.deleted() ? null : merged;
    }

    /** @param position the version's position in the table's order */
    private void sendVersion(KeyedRow row, long time, EventPosition position, List<Long> lineage) {
        RowHeader header = new RowHeader(
                time,
                position,
                lineage,
                row.header().epochIndex(),
                row.header().readWatermark(),
                false,
                true,
                RowValidity.UNBOUNDED);
        projectionsByLookup.forEach((versions, projection) -> {
            List<byte[]> fields =
                    projection.projectRows(createRow(loadRow(row))).getFirst().fields();
            versions.addRow(new KeyedRow(header, ProjectedRow.ofTable(row.key(), fields), row.deleted()));
        });
    }

    private void markVersionsDeleted(long time) {
        projectionsByLookup
                .keySet()
                .forEach(versions -> versions.uncertainTimes().addTime(time, UnverifiableReason.INPUT_DELETED));
    }

    private static byte[] encodeField(Value value) {
        ByteWriter out = new ByteWriter();
        FieldCodec.write(value, out);
        return out.toByteArray();
    }
}
