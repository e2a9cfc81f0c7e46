package io.eventd.formats;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.event.TableChange;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.time.EventTimeExtractor;
import io.eventd.formats.spi.InputFormat;
import io.eventd.formats.table.ChangeType;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a table's record into its fields, {@link Event#weight} and {@link TableChange}.
 *
 * <p>A rejected record still replaces its row, as it does for log compaction. So if its key can be found, it becomes a
 * deletion, and the outdated row is no longer counted.
 */
final class TableEventDecoder implements EventDecoder {
    private final String keyDescription;
    private final boolean debezium;
    private final TableChangeReader changeReader;

    /** Reads only the key, so that an invalid value in another field does not hide it. */
    private final TableChangeReader keyReader;

    private final EventDecoder rowDecoder;
    private ChangeType changeType = ChangeType.NONE;

    TableEventDecoder(
            SourceConfig source, InputFormat format, List<FieldPath> fields, @Nullable ExpressionEvaluator timeField) {
        SourceConfig.Table table = Objects.requireNonNull(source.table());
        keyDescription = "the table's key (" + String.join(", ", table.key()) + ")";
        debezium = table.debezium();
        changeReader = new TableChangeReader(source, format, fields);
        keyReader = new TableChangeReader(source, format, List.of());
        rowDecoder = new SourceEventDecoder(format, this::readRow, source.time(), fields, timeField);
    }

    @Override
    public boolean decode(Event event) {
        try {
            if (rowDecoder.decode(event)) {
                event.weight = 1;
                return true;
            }
        } catch (RejectedException rejection) {
            throw deleteRejectedRow(event, rejection);
        }
        if (changeType == ChangeType.NONE) {
            return false;
        }
        if (changeType != ChangeType.TRUNCATE && !event.getTableChange().hasKey) {
            throw rejectMissingKey(event);
        }
        convertToDeletion(event, changeType == ChangeType.TRUNCATE ? 0 : -1);
        return true;
    }

    private boolean readRow(Event event) {
        changeType = changeReader.readChange(event);
        return changeType == ChangeType.UPSERT && event.getTableChange().hasKey;
    }

    /** An update that sets the key to null still ends the row that had the previous key. */
    private RejectedException rejectMissingKey(Event event) {
        RejectedException rejection = new RejectedException(RejectionReason.BAD_VALUE, describeMissingKey());
        TableChange change = event.getTableChange();
        if (!change.hasPreviousKey) {
            return rejection;
        }
        change.key.clear().write(change.previousKey.array(), 0, change.previousKey.size());
        change.hasKey = true;
        change.hasPreviousKey = false;
        return deleteRejectedRow(event, rejection);
    }

    private String describeMissingKey() {
        return switch (changeType) {
            case TOMBSTONE -> "the tombstone's record key does not have " + keyDescription + ", so it deletes no row";
            case DELETE ->
                "before does not have " + keyDescription + ", so no row is deleted; set key to the primary key, or"
                        + " have the database log whole rows (REPLICA IDENTITY FULL)";
            case UPSERT, TRUNCATE, NONE -> keyDescription + " is missing or null" + (debezium ? " in after" : "");
        };
    }

    private RejectedException deleteRejectedRow(Event event, RejectedException rejection) {
        if (!event.getTableChange().hasKey) {
            findRejectedKey(event);
        }
        if (!event.getTableChange().hasKey) {
            return rejection;
        }
        convertToDeletion(event, -1);
        return new RejectedException(
                rejection.reason(), rejection.detail() + "; the table drops the row that this record replaces");
    }

    private void findRejectedKey(Event event) {
        try {
            keyReader.readChange(event);
        } catch (RejectedException undecodableValue) {
            // The key of a batch is not that of each of its events.
            if (!event.isRecordSplit() && event.key != null) {
                keyReader.tryReadRecordKey(event);
            }
        }
    }

    private static void convertToDeletion(Event event, int weight) {
        event.weight = weight;
        event.eventTime = EventTimeExtractor.isInRange(event.timestamp) ? event.timestamp : 0;
        event.clearFields();
    }

    @Override
    public List<String> getHeaderNames() {
        return Stream.of(
                        rowDecoder.getHeaderNames(),
                        changeReader.getHeaderNames(),
                        List.of(RecordHeaders.KEY_SCHEMA_ID))
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    @Override
    public @Nullable String renderJson(Event event) {
        return rowDecoder.renderJson(event);
    }
}
