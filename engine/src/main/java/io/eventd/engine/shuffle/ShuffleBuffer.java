package io.eventd.engine.shuffle;

import static io.eventd.core.journal.CommitMarker.KEY_GROUP_COUNT;

import io.eventd.core.bytes.ByteWriter;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Consumer;

/** Batches small entries into {@link ShuffleMessage}s that share a header, with one open message for each key group. */
public final class ShuffleBuffer {
    private static final int TARGET_MESSAGE_BYTES = 32 << 10;

    private final Consumer<byte[]> downstream;
    private final ByteWriter[] messages = new ByteWriter[KEY_GROUP_COUNT];
    private final BitSet openKeyGroups = new BitSet();
    private ByteWriter header = new ByteWriter();

    public ShuffleBuffer(Consumer<byte[]> downstream) {
        this.downstream = downstream;
        Arrays.setAll(messages, keyGroup -> new ByteWriter());
    }

    /** Flushes the open messages, and sets the header of the next ones. Must be called before the first entry. */
    public void setHeader(ByteWriter newHeader) {
        flush();
        header = newHeader;
    }

    /** Returns the key group's open message, to which the caller appends one complete entry. */
    public ByteWriter beginEntry(int keyGroup) {
        if (messages[keyGroup].size() >= TARGET_MESSAGE_BYTES) {
            emitMessage(keyGroup);
        }
        ByteWriter message = messages[keyGroup];
        if (message.size() == 0) {
            openKeyGroups.set(keyGroup);
            message.write(keyGroup);
            message.write(header.array(), 0, header.size());
        }
        return message;
    }

    public void flush() {
        for (int keyGroup = openKeyGroups.nextSetBit(0);
                keyGroup >= 0;
                keyGroup = openKeyGroups.nextSetBit(keyGroup + 1)) {
            emitMessage(keyGroup);
        }
        openKeyGroups.clear();
    }

    private void emitMessage(int keyGroup) {
        ByteWriter message = messages[keyGroup];
        downstream.accept(message.toByteArray());
        // An oversized buffer is not reused, so that large entries do not pin memory in every key group.
        messages[keyGroup] = message.size() > 2 * TARGET_MESSAGE_BYTES ? new ByteWriter() : message.clear();
    }
}
