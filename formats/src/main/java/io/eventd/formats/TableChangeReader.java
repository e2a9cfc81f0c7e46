package io.eventd.formats;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.TableChange;
import io.eventd.core.metric.CompiledTableKey;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueComparator;
import io.eventd.formats.spi.FieldReader;
import io.eventd.formats.spi.InputFormat;
import io.eventd.formats.table.ChangeType;
import io.eventd.formats.table.DebeziumEnvelopeReader;
import io.eventd.formats.table.RecordKeyReader;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a table's record, and finds the key of the row that it changes. Not thread-safe. */
final class TableChangeReader {
    private final CompiledTableKey key;
    private final int fieldCount;
    private final int[] keyInputIndexes;
    private final HeaderFields headerFields;
    private final RecordKeyReader recordKeyReader;
    private final @Nullable DebeziumEnvelopeReader envelopeReader;
    private final Function<Event, ChangeType> valueReader;

    TableChangeReader(SourceConfig source, InputFormat format, List<FieldPath> rowFields) {
        key = new CompiledTableKey(source, rowFields);
        List<FieldPath> fields = key.getFields();
        fieldCount = fields.size();
        headerFields = new HeaderFields(fields);
        keyInputIndexes = findPayloadIndexes(fields, CompiledTableKey.listInputFields(source));
        List<FieldPath> keyParts = CompiledTableKey.listParts(source).stream()
                .map(part -> part.path())
                .toList();
        recordKeyReader = new RecordKeyReader(format, fields, findPayloadIndexes(fields, keyParts));
        if (source.isDebezium()) {
            envelopeReader = new DebeziumEnvelopeReader(format, fields, keyInputIndexes);
            valueReader = envelopeReader::readEnvelope;
        } else {
            envelopeReader = null;
            FieldReader rowReader = format.createFieldReader(fields);
            valueReader = event -> rowReader.readFields(event) ? ChangeType.UPSERT : ChangeType.TOMBSTONE;
        }
    }

    /** Omits headers, and built-in fields such as {@code _key}. */
    private static int[] findPayloadIndexes(List<FieldPath> fields, List<FieldPath> paths) {
        return paths.stream()
                .filter(path -> fields.contains(path) && !HeaderFields.isHeaderField(path))
                .mapToInt(fields::indexOf)
                .toArray();
    }

    List<String> getHeaderNames() {
        return headerFields.getHeaderNames();
    }

    /**
     * Sets the event's {@link TableChange} and, for an upsert, its fields. The change has no key if a part is null.
     *
     * @throws RejectedException if the record cannot be decoded
     */
    ChangeType readChange(Event event) {
        TableChange change = event.getTableChange();
        change.clear();
        event.reserveFields(fieldCount);
        ChangeType type = valueReader.apply(event);
        headerFields.readFields(event);
        switch (type) {
            case UPSERT -> readUpsertKeys(event, change);
            case DELETE -> readDeletedKey(event, change);
            case TOMBSTONE -> {
                return readTombstone(event, change);
            }
            case TRUNCATE, NONE -> {}
        }
        return type;
    }

    private void readUpsertKeys(Event event, TableChange change) {
        change.hasKey = key.computeKey(event, change.key);
        if (envelopeReader == null) {
            return;
        }
        change.recordKeyHash = computeRecordKeyHash(event, envelopeReader);
        if (envelopeReader.hasChangedKeyFields(event)) {
            envelopeReader.swapKeys(event);
            change.hasPreviousKey = key.computeKey(event, change.previousKey)
                    && !Arrays.equals(
                            change.key.array(),
                            0,
                            change.key.size(),
                            change.previousKey.array(),
                            0,
                            change.previousKey.size());
            envelopeReader.swapKeys(event);
        }
    }

    private void readDeletedKey(Event event, TableChange change) {
        DebeziumEnvelopeReader envelope = Objects.requireNonNull(envelopeReader);
        envelope.swapKeys(event);
        headerFields.readFields(event);
        change.hasKey = key.computeKey(event, change.key);
        if (change.hasKey) {
            change.recordKeyHash = computeRecordKeyHash(event, envelope);
            change.isConditionalDeletion = change.recordKeyHash != 0;
        } else if (event.key != null) {
            tryReadRecordKey(event);
        }
    }

    /** See {@link TableChange#recordKeyHash}. */
    private long computeRecordKeyHash(Event event, DebeziumEnvelopeReader envelope) {
        byte[] recordKey = event.key;
        return recordKey == null || envelope.isFromBinlog(event) || !hasUnconfirmedKeyInput(event)
                ? 0
                : ByteHash.of(recordKey, 0, recordKey.length) | 1;
    }

    /** Returns true if the key is computed from 0 or empty text, and the record's key does not have that value. */
    private boolean hasUnconfirmedKeyInput(Event event) {
        for (int fieldIndex : keyInputIndexes) {
            if (isZeroOrEmpty(event.getField(fieldIndex)) && differsInRecordKey(event, fieldIndex)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isZeroOrEmpty(Value value) {
        return value.kind() == Value.Kind.TEXT
                ? value.utf8().size() == 0
                : value.kind() == Value.Kind.NUMBER && value.isCompact() && value.unscaled() == 0;
    }

    private boolean differsInRecordKey(Event event, int fieldIndex) {
        try {
            recordKeyReader.readKey(event);
        } catch (RejectedException undecodableKey) {
            // The record's outcome depends on its value alone.
            return false;
        }
        return ValueComparator.compare(recordKeyReader.getField(fieldIndex), event.getField(fieldIndex)) != 0;
    }

    private ChangeType readTombstone(Event event, TableChange change) {
        if (envelopeReader != null) {
            // It follows a deletion that has the key, and matters only if compaction has removed that.
            tryReadRecordKey(event);
            return change.hasKey ? ChangeType.TOMBSTONE : ChangeType.NONE;
        }
        if (event.value != null && event.key == null) {
            // A blank line of a file.
            return ChangeType.NONE;
        }
        readRecordKey(event);
        return ChangeType.TOMBSTONE;
    }

    /** Takes the key from the record's key, unless that cannot be decoded. */
    void tryReadRecordKey(Event event) {
        try {
            readRecordKey(event);
        } catch (RejectedException undecodableKey) {
            // The record's outcome depends on its value alone.
        }
    }

    /** A record's key may have the fields from which the table's key is computed, or the computed fields themselves. */
    private void readRecordKey(Event event) {
        if (keyInputIndexes.length > 0) {
            recordKeyReader.readFields(event);
        }
        headerFields.readFields(event);
        int nullCount = 0;
        for (int fieldIndex : keyInputIndexes) {
            nullCount += event.getField(fieldIndex).isNull() ? 1 : 0;
        }
        TableChange change = event.getTableChange();
        change.hasKey = false;
        boolean hasAnyInput = nullCount == 0 || nullCount < keyInputIndexes.length;
        change.hasKey =
                (nullCount > 0 && key.copyKey(event, change.key)) || (hasAnyInput && key.computeKey(event, change.key));
    }
}
