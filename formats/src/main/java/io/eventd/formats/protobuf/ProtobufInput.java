package io.eventd.formats.protobuf;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import io.eventd.core.Limits;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.formats.schema.ByteRangeInputStream;
import io.eventd.formats.schema.PayloadInput;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads Protobuf's encoding. A field may occur anywhere in its message and any number of times, so a message is first
 * scanned into a frame, which lists the occurrences of the fields in its {@link MessageLayout}. The current value is a
 * selection of such occurrences.
 *
 * <p>Frames and occurrences are entries of one stack. An occurrence holds the bits of a number, or a range of the
 * record, and links to the next occurrence. A frame has one entry for each slot of the layout, which holds the slot's
 * last occurrence and count, and links to its first occurrence.
 */
final class ProtobufInput extends PayloadInput {
    /** The occurrence that an absent field selects. It reads as zero and as an empty range. */
    private static final int ABSENT = 0;

    /** Bounds the stack at 24 MiB. */
    private static final int MAX_ENTRIES = 2 << 20;

    private final ByteRangeInputStream stream = new ByteRangeInputStream();

    /** Null after a failed scan, which leaves unread bytes in the decoder's buffer. */
    private @Nullable CodedInputStream idleDecoder;

    private final int[] openFrames = new int[Limits.MAX_NESTING_DEPTH];
    private int openFrameCount;
    private long[] values = new long[64];
    private int[] links = new int[64];
    private int entryCount;
    private int selectedEntry;
    private int selectedCount;

    @Override
    public void begin(byte[] bytes, int start, int end) {
        super.begin(bytes, start, end);
        openFrameCount = 0;
        entryCount = ABSENT + 1;
        select(pushEntry(pack(start, end)), 1);
    }

    @Override
    public long mark() {
        return pack(selectedEntry, selectedCount);
    }

    @Override
    public void reset(long mark) {
        select(unpackHigh(mark), (int) mark);
    }

    @Override
    public String describeError(IOException error) {
        String message = String.valueOf(error.getMessage());
        return error instanceof EOFException || message.contains("ended unexpectedly")
                ? "the Protobuf message is truncated"
                : "invalid Protobuf: " + message.split("\\.(\\s|$)", 2)[0];
    }

    void select(int firstEntry, int count) {
        selectedEntry = firstEntry;
        selectedCount = count;
    }

    void selectField(int frame, int slot) {
        select(links[frame + slot], (int) values[frame + slot]);
    }

    int getSelectedEntry() {
        return selectedEntry;
    }

    int getSelectedCount() {
        return selectedCount;
    }

    int getNextEntry(int entry) {
        return links[entry];
    }

    long getBits() {
        return values[selectedEntry];
    }

    int getRangeStart() {
        return unpackHigh(getBits());
    }

    int getRangeEnd() {
        return (int) getBits();
    }

    /** Scans the selected occurrences as one merged message. Returns its frame, which {@link #closeMessage} releases. */
    int openMessage(MessageLayout layout) throws IOException {
        increaseDepth();
        int frame = entryCount;
        openFrames[openFrameCount++] = frame;
        for (int slot = 0; slot < layout.getSlotCount(); slot++) {
            pushEntry(0);
        }
        CodedInputStream decoder = idleDecoder == null ? CodedInputStream.newInstance(stream) : idleDecoder;
        idleDecoder = null;
        for (int index = 0, entry = selectedEntry; index < selectedCount; index++, entry = links[entry]) {
            scanRange(decoder, unpackHigh(values[entry]), (int) values[entry], layout, frame);
        }
        idleDecoder = decoder;
        return frame;
    }

    void closeMessage() {
        entryCount = openFrames[--openFrameCount];
        decreaseDepth();
    }

    private void scanRange(CodedInputStream decoder, int start, int end, MessageLayout layout, int frame)
            throws IOException {
        stream.setRange(getBytes(), start, end);
        decoder.resetSizeCounter();
        while (start + decoder.getTotalBytesRead() < end) {
            int tag = decoder.readTag();
            MessageLayout.FieldSlot field = layout.findField(WireFormat.getTagFieldNumber(tag));
            if (field == null) {
                readOccurrence(decoder, tag, start, end);
                continue;
            }
            if (field.oneofSlot() >= 0) {
                setOneofCase(frame, field);
            }
            int wireType = WireFormat.getTagWireType(tag);
            if (wireType == field.wireType()) {
                addOccurrence(frame, field, readOccurrence(decoder, tag, start, end));
            } else if (wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED && field.isPackable()) {
                scanPacked(decoder, readLength(decoder, start, end), frame, field);
            } else {
                throw new IOException("the field " + field.name() + " has wire type " + wireType
                        + ", but its type in the schema has wire type " + field.wireType());
            }
        }
    }

    private void scanPacked(CodedInputStream decoder, int length, int frame, MessageLayout.FieldSlot field)
            throws IOException {
        int packedEnd = decoder.getTotalBytesRead() + length;
        while (decoder.getTotalBytesRead() < packedEnd) {
            addOccurrence(frame, field, readNumber(decoder, field.wireType()));
        }
        if (decoder.getTotalBytesRead() > packedEnd) {
            throw new EOFException();
        }
    }

    private static long readOccurrence(CodedInputStream decoder, int tag, int start, int end) throws IOException {
        int wireType = WireFormat.getTagWireType(tag);
        if (wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED) {
            int length = readLength(decoder, start, end);
            int contentStart = start + decoder.getTotalBytesRead();
            decoder.skipRawBytes(length);
            return pack(contentStart, contentStart + length);
        }
        if (wireType == WireFormat.WIRETYPE_START_GROUP) {
            int contentStart = start + decoder.getTotalBytesRead();
            return pack(contentStart, skipGroup(decoder, tag, start, end));
        }
        return readNumber(decoder, wireType);
    }

    private static long readNumber(CodedInputStream decoder, int wireType) throws IOException {
        return switch (wireType) {
            case WireFormat.WIRETYPE_VARINT -> decoder.readRawVarint64();
            case WireFormat.WIRETYPE_FIXED64 -> decoder.readRawLittleEndian64();
            case WireFormat.WIRETYPE_FIXED32 -> decoder.readRawLittleEndian32();
            default -> throw new IOException("a tag has the unexpected wire type " + wireType);
        };
    }

    private static int readLength(CodedInputStream decoder, int start, int end) throws IOException {
        long length = decoder.readRawVarint64();
        if (length < 0 || length > end - start - decoder.getTotalBytesRead()) {
            throw new EOFException();
        }
        return (int) length;
    }

    /** Returns the index of the group's end tag. The library limits the depth of the groups inside it. */
    private static int skipGroup(CodedInputStream decoder, int startTag, int start, int end) throws IOException {
        int contentEnd;
        int tag;
        do {
            contentEnd = start + decoder.getTotalBytesRead();
            if (contentEnd >= end) {
                throw new EOFException();
            }
            tag = decoder.readTag();
        } while (WireFormat.getTagWireType(tag) != WireFormat.WIRETYPE_END_GROUP && decoder.skipField(tag));
        if (WireFormat.getTagFieldNumber(tag) != WireFormat.getTagFieldNumber(startTag)) {
            throw new IOException("the end tag of a group does not match its start tag");
        }
        return contentEnd;
    }

    /** Only the member of a oneof that occurs last is set. The oneof's slot holds the frame index of that member. */
    private void setOneofCase(int frame, MessageLayout.FieldSlot field) {
        int previousMember = links[frame + field.oneofSlot()];
        if (previousMember != frame + field.slot()) {
            values[previousMember] = 0;
            links[previousMember] = ABSENT;
            links[frame + field.oneofSlot()] = frame + field.slot();
        }
    }

    private void addOccurrence(int frame, MessageLayout.FieldSlot field, long value) {
        int slotEntry = frame + field.slot();
        int lastEntry = unpackHigh(values[slotEntry]);
        int count = (int) values[slotEntry];
        if (count > 0 && !field.keepsAllOccurrences()) {
            values[lastEntry] = value;
            return;
        }
        checkArrayLength(count + 1L);
        int entry = pushEntry(value);
        links[count == 0 ? slotEntry : lastEntry] = entry;
        values[slotEntry] = pack(entry, count + 1);
    }

    private int pushEntry(long value) {
        if (entryCount == values.length) {
            if (entryCount == MAX_ENTRIES) {
                throw new RejectedException(
                        RejectionReason.TOO_LARGE,
                        "the arrays of the event have more than " + MAX_ENTRIES + " elements");
            }
            values = Arrays.copyOf(values, 2 * entryCount);
            links = Arrays.copyOf(links, 2 * entryCount);
        }
        values[entryCount] = value;
        links[entryCount] = ABSENT;
        return entryCount++;
    }

    private static long pack(int high, int low) {
        return ((long) high << 32) | low;
    }

    private static int unpackHigh(long packed) {
        return (int) (packed >> 32);
    }
}
