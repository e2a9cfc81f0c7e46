package io.eventd.engine.output;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.JournalEntry;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.stored.JournalCodec;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.shuffle.ShuffleBuffer;
import io.eventd.engine.shuffle.ShuffleMessage;
import java.util.function.Consumer;

/**
 * Sends output records to the outbox stage, each as a type code, a key and a value. The records of one key group stay
 * in order.
 */
public final class OutputCollector {
    private final ShuffleBuffer shuffleBuffer;

    public OutputCollector(Consumer<byte[]> downstream) {
        shuffleBuffer = new ShuffleBuffer(downstream);
        shuffleBuffer.setHeader(ShuffleMessage.OutputRecords.encodeHeader());
    }

    void collectResult(int keyGroup, OutputRecordType type, ByteWriter key, ByteWriter value) {
        ByteWriter entry = beginRecord(keyGroup, type);
        entry.writeBlock(key);
        entry.writeBlock(value);
    }

    /** The dead letters of one input partition share a key group, which keeps them in order. */
    public void collectDeadLetter(Event event, byte[] json) {
        int keyGroup = Math.floorMod(event.topic.hashCode() + event.partition * 41, CommitMarker.KEY_GROUP_COUNT);
        ByteWriter entry = beginRecord(keyGroup, OutputRecordType.DEAD_LETTER);
        entry.writeString(DeadLetter.formatKey(event.topic, event.partition, event.offset, event.eventIndex));
        entry.writeBlock(json);
    }

    public void collectJournalEntry(JournalEntry journalEntry) {
        OutputRecordType type = journalEntry.journalPartition() == JournalEntry.ADJUSTMENTS_PARTITION
                ? OutputRecordType.STREAM_TIME_ADJUSTMENT
                : OutputRecordType.JOURNAL_ENTRY;
        ByteWriter entry = beginRecord(KeyGroupAssignment.KEY_GROUP_ZERO, type);
        entry.writeString(journalEntry.key());
        entry.writeBlock(JournalCodec.encode(journalEntry));
    }

    public void flush() {
        shuffleBuffer.flush();
    }

    private ByteWriter beginRecord(int keyGroup, OutputRecordType type) {
        ByteWriter entry = shuffleBuffer.beginEntry(keyGroup);
        entry.write(type.code);
        return entry;
    }
}
