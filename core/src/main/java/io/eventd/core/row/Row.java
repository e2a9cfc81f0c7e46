package io.eventd.core.row;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.journal.CheckpointProgress;
import java.util.Arrays;

/**
 * A reusable view of one serialized row. The format is stored in keyed state:
 *
 * <ol>
 *   <li>the {@link RowPosition position}, as a block. It identifies the row, and its bytes sort in row order;
 *   <li>the {@link #partitionWatermark}, the {@link #dueTime} or neither, after a tag;
 *   <li>the number of fields, and each field as {@link FieldCodec} writes it. They are the paths that the operator or
 *       anything downstream reads. They stay the same for as long as the operator has state.
 * </ol>
 *
 * <p>The weight is not part of it, so a retraction has the same position as the row that it retracts.
 */
public final class Row {
    /** The {@link #partitionWatermark} of a row whose lateness no metric judges. */
    public static final long NO_WATERMARK = CheckpointProgress.MIN_TIME;

    private static final int EMPTY_TAG = 0;
    private static final int WATERMARK_TAG = 1;
    private static final int DUE_TIME_TAG = 2;

    private final ByteReader reader = new ByteReader();
    private byte[] bytes = {};
    private int offset;
    private int length;
    private int positionOffset;
    private int positionLength;

    /** Writes everything before the fields, which the caller then appends. */
    public static void writeHeader(ByteWriter position, long partitionWatermark, int fieldCount, ByteWriter out) {
        out.writeBlock(position);
        out.write(partitionWatermark > NO_WATERMARK ? WATERMARK_TAG : EMPTY_TAG);
        if (partitionWatermark > NO_WATERMARK) {
            out.writeSigned(partitionWatermark - RowPosition.readTime(position.array(), 0));
        }
        out.writeUnsigned(fieldCount);
    }

    /** Orders rows by (time, topic, partition, offset, event index, lineage). Returns 0 only for the same position. */
    public static int compare(Row a, Row b) {
        return Arrays.compareUnsigned(
                a.bytes,
                a.positionOffset,
                a.positionOffset + a.positionLength,
                b.bytes,
                b.positionOffset,
                b.positionOffset + b.positionLength);
    }

    public Row wrap(byte[] source, int rowOffset, int rowLength) {
        bytes = source;
        offset = rowOffset;
        length = rowLength;
        positionLength = reader.wrap(source, rowOffset, rowLength).readSize();
        positionOffset = reader.position();
        return this;
    }

    /** Points this view at the remaining bytes of {@code source}, without advancing it. */
    public Row wrap(ByteReader source) {
        return wrap(source.array(), source.position(), source.remaining());
    }

    /** Points this view at the next block of {@code in}, and advances past it. */
    public Row readBlock(ByteReader in) {
        return wrap(in.readBlock(reader));
    }

    public void writeBlock(ByteWriter out) {
        out.writeBlock(bytes, offset, length);
    }

    /** Appends a copy of this row that has another time. The row must have no {@link #partitionWatermark}. */
    public void writeWithTime(long time, ByteWriter out) {
        int copyOffset = out.size();
        out.write(bytes, offset, length);
        RowPosition.writeTime(time, out.array(), copyOffset + positionOffset - offset);
    }

    /** Appends a copy of this row that has {@code dueTime}. The row must have no {@link #partitionWatermark}. */
    public void writeWithDueTime(long dueTime, ByteWriter out) {
        out.writeBlock(bytes, positionOffset, positionLength);
        out.write(DUE_TIME_TAG);
        out.writeSigned(dueTime - time());
        openFields(reader);
        out.write(bytes, reader.position(), reader.remaining());
    }

    public byte[] array() {
        return bytes;
    }

    public int offset() {
        return offset;
    }

    public int length() {
        return length;
    }

    /** The index of the position in {@link #array()}. */
    public int positionOffset() {
        return positionOffset;
    }

    public int positionLength() {
        return positionLength;
    }

    public long time() {
        return RowPosition.readTime(bytes, positionOffset);
    }

    /** The stream time of the event's partition minus {@code out-of-order}, when the event was read. */
    public long partitionWatermark() {
        return skipPosition(reader).readByte() == WATERMARK_TAG ? time() + reader.readSigned() : NO_WATERMARK;
    }

    /**
     * A lookup holds this row or retraction until its table is complete for this time. It is {@link #time} or, for a
     * change of a table's row, possibly later.
     */
    public long dueTime() {
        return skipPosition(reader).readByte() == DUE_TIME_TAG ? time() + reader.readSigned() : time();
    }

    /** Points {@code view} at the field count, which the fields follow. */
    public ByteReader openFields(ByteReader view) {
        if (skipPosition(view).readByte() != EMPTY_TAG) {
            view.readSigned();
        }
        return view;
    }

    private ByteReader skipPosition(ByteReader view) {
        int positionEnd = positionOffset + positionLength;
        return view.wrap(bytes, positionEnd, offset + length - positionEnd);
    }
}
