package io.eventd.cli.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.eventd.core.Sleeps;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.event.Event;
import io.eventd.core.event.TableChange;
import io.eventd.core.metric.GroupKeyCodec;
import io.eventd.core.value.Value;
import io.eventd.formats.spi.FileRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes a table's records under the keys of their rows, so that they keep their order and compaction keeps the last. */
final class TableRecordWriter {
    private final TopicWriter writer;
    private final String topic;
    private final DryRunDecoder decoder;
    private final boolean compositeKey;
    private final List<Change> changes = new ArrayList<>();

    /** @param affectsOtherKeys whether it may change a row whose records are in another partition */
    @SuppressWarnings("ArrayRecordComponent") // Private, and never compared.
    private record Change(byte @Nullable [] key, boolean affectsOtherKeys) {}

    TableRecordWriter(InputFiles.Input input, TopicWriter writer) {
        this.writer = writer;
        topic = input.topic();
        decoder = new DryRunDecoder(input.source());
        compositeKey =
                Objects.requireNonNull(input.source().config().table()).key().size() > 1;
    }

    /** Omits a record that has no effect, such as a blank line, which would be a tombstone if it had a key. */
    void writeRecord(FileRecord record, Runnable onTooLarge) {
        changes.clear();
        decoder.decodeAll(
                topic,
                record,
                event -> changes.add(
                        new Change(findKey(event), event.weight == 0 || event.getTableChange().hasPreviousKey)),
                (event, rejection) -> changes.add(new Change(findKey(event), false)));
        if (changes.isEmpty()) {
            return;
        }
        byte[] key = changes.size() == 1 ? changes.getFirst().key() : null;
        boolean needsOwnTimestamp = changes.size() > 1 || changes.getFirst().affectsOtherKeys();
        if (needsOwnTimestamp) {
            awaitNextTimestamp();
        }
        writer.writeKeyedRecord(
                topic, key == null ? createUniqueKey() : key, record.value(), record.layoutHeader(), onTooLarge);
        if (needsOwnTimestamp) {
            awaitNextTimestamp();
        }
    }

    /** A single field is plain text, as other producers write it. Several are joined like a group key. */
    private byte @Nullable [] findKey(Event event) {
        TableChange change = event.getTableChange();
        if (!change.hasKey) {
            return null;
        }
        byte[] groupKey = change.key.toByteArray();
        if (compositeKey) {
            return groupKey;
        }
        Value[] parts = {new Value()};
        GroupKeyCodec.decode(new ByteReader().wrap(groupKey, 0, groupKey.length), parts);
        return parts[0].utf8().toByteArray();
    }

    /** A compacted topic requires a key. This one is not UTF-8, so it names no row, and no other record replaces it. */
    private static byte[] createUniqueKey() {
        return ("\u00ff" + UUID.randomUUID()).getBytes(ISO_8859_1);
    }

    /** Across partitions, a table orders changes by their Kafka timestamps. */
    private static void awaitNextTimestamp() {
        Sleeps.sleep(Duration.ofMillis(1));
    }
}
