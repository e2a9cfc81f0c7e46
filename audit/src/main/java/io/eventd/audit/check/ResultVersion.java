package io.eventd.audit.check;

import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.sort.OrderedEncoding;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.result.MetricRecord;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** One published record of a result. Its rows sort by key, partition and offset. */
record ResultVersion(
        ResultKey key,
        long partition,
        long offset,
        long checkpoint,
        long timestamp,
        ResultHeaderCheck.HeaderValues headers,
        MetricRecord record) {

    static ByteWriter write(ResultKey key, long checkpoint, ConsumerRecord<byte[], byte[]> record, ByteWriter row) {
        key.write(row);
        OrderedEncoding.writeLong(row, record.partition());
        OrderedEncoding.writeLong(row, record.offset());
        row.writeSigned(checkpoint);
        row.writeSigned(record.timestamp());
        ResultHeaderCheck.HeaderValues.of(record.headers()).write(row);
        row.writeBlock(record.value());
        return row;
    }

    static ResultVersion read(ByteReader row) {
        return new ResultVersion(
                ResultKey.read(row),
                OrderedEncoding.readLong(row),
                OrderedEncoding.readLong(row),
                row.readSigned(),
                row.readSigned(),
                ResultHeaderCheck.HeaderValues.read(row),
                MetricRecord.parse(row.readBlock()));
    }

    /** Returns true if an upgrade or a backfill wrote it to delete the result, rather than the metric itself. */
    boolean isUpgradeRetraction() {
        return record.payload() == null
                && record.events() == 0
                && (!record.isTrailing() || Objects.equals(record.windowEnd(), 0L));
    }

    @Override
    public String toString() {
        return "the version (generation " + record.generation() + ", " + record.events() + " events, "
                + (record.closed() ? "closed" : "open") + ") at partition " + partition + ", offset " + offset;
    }
}
