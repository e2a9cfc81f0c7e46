package io.eventd.core.event;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.value.Value;
import java.util.List;

/** What a table's record means beyond its fields and its {@link Event#weight}. Instances are mutable and reused. */
public final class TableChange {
    /** The text of a field that Debezium omitted because it is unchanged, as it does for PostgreSQL's TOAST values. */
    public static final String UNAVAILABLE_VALUE = "__debezium_unavailable_value";

    /** The path that stands for {@link #encodeMetadata} among the fields of a table's rows. */
    public static final FieldPath METADATA_PATH = new FieldPath(List.of(new FieldPath.Name("#change")));

    private static final int IN_SNAPSHOT_FLAG = 1;
    private static final int RECORD_KEY_HASH_FLAG = 2;
    private static final int CONDITIONAL_DELETION_FLAG = 4;

    /** The row's key, encoded like a group key. It is empty for a truncation. */
    public final ByteWriter key = new ByteWriter();

    /** If this is true after the decoder has rejected a record, the event is the deletion of that record's row. */
    public boolean hasKey;

    public final ByteWriter previousKey = new ByteWriter();

    /** Whether an update has changed the key, so that it also deletes the row with {@link #previousKey}. */
    public boolean hasPreviousKey;

    public final LogPosition logPosition = new LogPosition();

    /** Whether the record was in the topic when the table was first read. The source sets it, not the decoder. */
    public boolean inSnapshot;

    /**
     * A hash of the record's key, which is the database's primary key, or 0. It is set only if the table's key has 0 or empty
     * text in a column that the record's key lacks. Debezium sends those values for a column that PostgreSQL did not log.
     */
    public long recordKeyHash;

    /** Whether the change is a deletion that applies only to a row with the same {@link #recordKeyHash}. */
    public boolean isConditionalDeletion;

    private final Value metadata = new Value();
    private final ByteReader metadataReader = new ByteReader();

    public void clear() {
        key.clear();
        hasKey = false;
        hasPreviousKey = false;
        logPosition.clear();
        recordKeyHash = 0;
        isConditionalDeletion = false;
    }

    /** Packs all but the keys into a reused value, whose bytes are not UTF-8. */
    public Value encodeMetadata() {
        ByteWriter out = metadata.startText();
        out.write((inSnapshot ? IN_SNAPSHOT_FLAG : 0)
                | (recordKeyHash == 0 ? 0 : RECORD_KEY_HASH_FLAG)
                | (isConditionalDeletion ? CONDITIONAL_DELETION_FLAG : 0));
        logPosition.write(out);
        if (recordKeyHash != 0) {
            out.writeUnsigned(recordKeyHash);
        }
        return metadata;
    }

    public void decodeMetadata(Value encoded) {
        metadataReader.wrap(encoded.utf8().array(), 0, encoded.utf8().size());
        int flags = metadataReader.readByte();
        inSnapshot = (flags & IN_SNAPSHOT_FLAG) != 0;
        isConditionalDeletion = (flags & CONDITIONAL_DELETION_FLAG) != 0;
        logPosition.read(metadataReader);
        recordKeyHash = (flags & RECORD_KEY_HASH_FLAG) == 0 ? 0 : metadataReader.readUnsigned();
    }
}
