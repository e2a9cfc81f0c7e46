package io.eventd.formats.table;

import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.LogPosition;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueComparator;
import io.eventd.core.value.ValueText;
import io.eventd.formats.spi.FieldReader;
import io.eventd.formats.spi.InputFormat;
import io.eventd.formats.spi.TextFieldReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads Debezium's envelope in one pass. The fields of {@code after} get the indexes of the row's fields, and all else
 * goes to scratch fields behind them. Not thread-safe.
 */
public final class DebeziumEnvelopeReader {
    /** Where the row is, without and with the {@code schema} wrapper. */
    public static final List<FieldPath> ROW_PATHS = List.of(createPath("after"), createPath("payload", "after"));

    private static final FieldPath AFTER = createPath("after");
    private static final FieldPath BEFORE = createPath("before");

    /** A binlog file can exceed its limit of 1 GiB by one transaction. */
    private static final int BINLOG_POSITION_BITS = 40;

    private final List<FieldPath> paths = new ArrayList<>();
    private final int[] keyIndexes;
    private final int[] previousKeyIndexes;
    private final UnavailableValues unavailableValues;
    private final int operationIndex;
    private final int lsnIndex;
    private final int sequenceIndex;
    private final int binlogFileIndex;
    private final int binlogPositionIndex;
    private final int timeIndex;
    private final FieldReader reader;
    private final Value swappedValue = new Value();

    /** @param keyIndexes the indexes in {@code rowFields} of those that are also read from {@code before} */
    public DebeziumEnvelopeReader(InputFormat format, List<FieldPath> rowFields, int[] keyIndexes) {
        this.keyIndexes = keyIndexes;
        rowFields.forEach(field -> paths.add(AFTER.append(field)));
        previousKeyIndexes = Arrays.stream(keyIndexes)
                .map(fieldIndex -> registerPath(BEFORE.append(rowFields.get(fieldIndex))))
                .toArray();
        unavailableValues = new UnavailableValues(rowFields.stream()
                .map(field -> new FieldPath(field.segments().stream().limit(1).toList()))
                .mapToInt(column -> registerPath(AFTER.append(column)))
                .toArray());
        operationIndex = registerPath(createPath("op"));
        lsnIndex = registerPath(createPath("source", "lsn"));
        sequenceIndex = registerPath(createPath("source", "sequence"));
        binlogFileIndex = registerPath(createPath("source", "file"));
        binlogPositionIndex = registerPath(createPath("source", "pos"));
        timeIndex = registerPath(createPath("source", "ts_ms"));
        reader = format.createEnvelopeReader(List.copyOf(paths));
    }

    private static FieldPath createPath(String... names) {
        return new FieldPath(
                Stream.of(names).<FieldPath.Segment>map(FieldPath.Name::new).toList());
    }

    private int registerPath(FieldPath path) {
        if (!paths.contains(path)) {
            paths.add(path);
        }
        return paths.indexOf(path);
    }

    /**
     * Sets the row's fields and the log position.
     *
     * @throws RejectedException if the record is not an envelope
     */
    public ChangeType readEnvelope(Event event) {
        event.reserveFields(paths.size());
        if (!reader.readFields(event)) {
            return ChangeType.TOMBSTONE;
        }
        Value operation = event.getField(operationIndex);
        int code = operation.kind() == Value.Kind.TEXT && operation.utf8().size() == 1
                ? operation.utf8().array()[0]
                : 0;
        readLogPosition(event, code == 'r', event.getTableChange().logPosition);
        unavailableValues.markFields(event);
        return switch (code) {
            case 'c', 'u', 'r' -> ChangeType.UPSERT;
            case 'd' -> ChangeType.DELETE;
            case 't' -> ChangeType.TRUNCATE;
            case 'm' -> ChangeType.NONE;
            default ->
                throw TextFieldReader.createMalformedError(
                        operation.isNull()
                                ? "the record has no op, so it is not a Debezium envelope; if the connector unwraps its"
                                        + " records, remove the source's changelog"
                                : "op is " + ValueText.describe(operation) + ", which is not c, u, r, d, t or m");
        };
    }

    /** Returns true if {@code before} has a value for any of the key's fields, and differs from the row in any of them. */
    public boolean hasChangedKeyFields(Event event) {
        boolean hasValue = false;
        boolean differs = false;
        for (int index = 0; index < keyIndexes.length; index++) {
            Value previous = event.getField(previousKeyIndexes[index]);
            hasValue |= !previous.isNull();
            differs |= ValueComparator.compare(previous, event.getField(keyIndexes[index])) != 0;
        }
        return hasValue && differs;
    }

    /** Returns true for a change from MySQL, for which Debezium requires that whole rows are logged. */
    public boolean isFromBinlog(Event event) {
        return isOffset(event.getField(binlogPositionIndex));
    }

    /** Exchanges the key's fields of the row with those of {@code before}. */
    public void swapKeys(Event event) {
        for (int index = 0; index < keyIndexes.length; index++) {
            Value current = event.getField(keyIndexes[index]);
            Value previous = event.getField(previousKeyIndexes[index]);
            swappedValue.set(current);
            current.set(previous);
            previous.set(swappedValue);
        }
    }

    private void readLogPosition(Event event, boolean snapshotRead, LogPosition position) {
        Value lsn = event.getField(lsnIndex);
        Value binlogPosition = event.getField(binlogPositionIndex);
        if (isOffset(lsn)) {
            position.offset = lsn.unscaled();
        } else if (isOffset(binlogPosition)) {
            position.offset = parseBinlogNumber(event.getField(binlogFileIndex)) << BINLOG_POSITION_BITS
                    | binlogPosition.unscaled();
        }
        Value time = event.getField(timeIndex);
        position.timeMillis = isOffset(time) ? time.unscaled() : 0;
        // The text is ["last commit","lsn"], or [null,"lsn"] before the connector's first commit.
        position.commitOffset = parseDigits(event.getField(sequenceIndex), "[\"".length());
        position.snapshotRead = snapshotRead;
    }

    private static boolean isOffset(Value value) {
        return value.kind() == Value.Kind.NUMBER && value.isCompact() && value.scale() == 0 && value.unscaled() >= 0;
    }

    /** Parses the extension of a name such as {@code mysql-bin.000003}. */
    private static long parseBinlogNumber(Value fileName) {
        int start = fileName.utf8().size();
        while (start > 0 && fileName.utf8().array()[start - 1] != '.') {
            start--;
        }
        return parseDigits(fileName, start);
    }

    /** Returns 0 unless {@code text} has digits at {@code start}. */
    private static long parseDigits(Value text, int start) {
        int end = text.kind() == Value.Kind.TEXT ? text.utf8().size() : 0;
        byte[] bytes = text.utf8().array();
        long number = 0;
        for (int index = start; index < end && bytes[index] >= '0' && bytes[index] <= '9'; index++) {
            number = number * 10 + bytes[index] - '0';
        }
        return number;
    }
}
