package io.eventd.core.event;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.value.Value;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The current input record with its decoded fields. One mutable instance is reused for all records. */
public final class Event {
    private static final int[] NOT_SPLIT = {};

    private final int fieldCount;
    private Value[] fields;

    public String topic = "";
    public int partition;
    public long offset;

    /** The index of this event among those of its record. */
    public int eventIndex;

    /** Orders the rows that one metric derives from this event.  */
    public int rowIndex;

    /**
     * Identifies and orders the rows that keyed operators derive from one event, by its unsigned bytes. It is empty
     * before the first such operator, and takes precedence over {@link #rowIndex}.
     */
    public final ByteWriter lineage = new ByteWriter();

    /** The Kafka record's timestamp, or -1 if it has none. */
    public long timestamp;

    public byte @Nullable [] key;

    /**
     * The record value, or null for a tombstone. Decoding may narrow it to the bytes of this event. It is a view of a
     * shared array: do not modify its content or position.
     */
    public @Nullable ByteBuffer value;

    public final RecordHeaders headers = new RecordHeaders();

    /** The event time in epoch milliseconds, within the years 1 to 9999. */
    public long eventTime;

    /**
     * 1 if the row is added, or -1 if it retracts an earlier row with the same fields, time and position. From the
     * decoder of a table, -1 deletes the row with this event's key, and 0 deletes all rows.
     */
    public int weight = 1;

    /** The due time of the row that a keyed operator emitted. It has no effect unless it exceeds {@link #eventTime}. */
    public long dueTime = Long.MIN_VALUE;

    private int[] eventBounds = NOT_SPLIT;
    private @Nullable ByteBuffer narrowedValue;
    private @Nullable TableChange tableChange;

    public Event(int fieldCount) {
        this.fieldCount = fieldCount;
        fields = new Value[fieldCount];
        Arrays.setAll(fields, fieldIndex -> new Value());
    }

    public void setValue(byte @Nullable [] bytes) {
        beginRecord(bytes == null ? null : ByteBuffer.wrap(bytes));
    }

    /** Sets the value of a new record, and discards the remaining events of the previous one. */
    public void beginRecord(@Nullable ByteBuffer recordValue) {
        value = recordValue;
        if (isRecordSplit()) {
            eventBounds = NOT_SPLIT;
            eventIndex = 0;
        }
    }

    /** Restricts the value to a range of its array. */
    @SuppressWarnings({"ReferenceEquality", "ByteBufferBackingArray"}) // The view is reused only for the same array.
    public void narrowValue(int start, int end) {
        byte[] bytes = Objects.requireNonNull(value).array();
        if (narrowedValue == null || narrowedValue.array() != bytes) {
            narrowedValue = ByteBuffer.wrap(bytes);
        }
        value = narrowedValue.limit(end).position(start);
    }

    /**
     * Declares that the record holds a batch of events, and selects the first.
     *
     * @param bounds the start and end of each event in turn, as indexes into the value's array
     */
    public void splitRecord(int[] bounds) {
        eventBounds = bounds;
        narrowValue(bounds[0], bounds[1]);
    }

    public boolean isRecordSplit() {
        return eventBounds.length > 0;
    }

    /** Selects the record's next event, which is then to be decoded. Returns false if there is none. */
    public boolean advanceToNextEvent() {
        int boundsIndex = 2 * (eventIndex + 1);
        if (boundsIndex >= eventBounds.length) {
            return false;
        }
        eventIndex++;
        narrowValue(eventBounds[boundsIndex], eventBounds[boundsIndex + 1]);
        return true;
    }

    public byte @Nullable [] copyValue() {
        if (value == null) {
            return null;
        }
        byte[] copy = new byte[value.remaining()];
        value.get(value.position(), copy);
        return copy;
    }

    /** Only the events of a table have one. */
    public TableChange getTableChange() {
        if (tableChange == null) {
            tableChange = new TableChange();
        }
        return tableChange;
    }

    /** Adds scratch fields for a decoder, up to {@code totalCount}. {@link #getFieldCount} does not count them. */
    public void reserveFields(int totalCount) {
        if (totalCount > fields.length) {
            Value[] oldFields = fields;
            fields = new Value[totalCount];
            Arrays.setAll(fields, fieldIndex -> fieldIndex < oldFields.length ? oldFields[fieldIndex] : new Value());
        }
    }

    public void clearFields() {
        for (int fieldIndex = 0; fieldIndex < fieldCount; fieldIndex++) {
            fields[fieldIndex].setNull();
        }
    }

    public int getFieldCount() {
        return fieldCount;
    }

    public Value getField(int fieldIndex) {
        return fields[fieldIndex];
    }
}
