package io.eventd.engine.state;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The header and the lists of the key that a {@link SortedListStore} is visiting. It is reused for the next key. */
public final class KeyState {
    private final SortedList[] lists;
    private final ByteWriter header = new ByteWriter();
    private final ByteReader view = new ByteReader();
    private final ByteReader absentValueView = new ByteReader();

    /** The encoding of a key without state. */
    private final byte[] absentValue;

    KeyState(ChunkStore chunks, int listCount) {
        lists = new SortedList[listCount];
        Arrays.setAll(lists, index -> new SortedList(chunks));
        ByteWriter encoded = new ByteWriter();
        write(encoded);
        absentValue = encoded.toByteArray();
    }

    /** Returns a view that is empty if the key has no header. It is valid until {@link #setHeader}. */
    public ByteReader header() {
        return view.wrap(header.array(), 0, header.size());
    }

    public void setHeader(ByteWriter newHeader) {
        header.clear().write(newHeader.array(), 0, newHeader.size());
    }

    public SortedList list(int index) {
        return lists[index];
    }

    /** Removes the header and all entries, which deletes the key. */
    public void clear() {
        header.clear();
        for (SortedList list : lists) {
            list.clear();
        }
    }

    KeyState read(@Nullable ByteReader storedValue) {
        ByteReader in = storedValue == null ? absentValueView.wrap(absentValue, 0, absentValue.length) : storedValue;
        in.readBlock(view);
        header.clear().write(view.array(), view.position(), view.remaining());
        for (SortedList list : lists) {
            list.read(in);
        }
        return this;
    }

    /** Returns false if the key has no state. */
    boolean write(ByteWriter out) {
        boolean hasState = header.size() > 0;
        out.writeBlock(header);
        for (SortedList list : lists) {
            hasState |= !list.isEmpty();
            list.write(out);
        }
        return hasState;
    }
}
