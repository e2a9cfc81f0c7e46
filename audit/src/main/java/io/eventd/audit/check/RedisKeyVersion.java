package io.eventd.audit.check;

import io.eventd.audit.sort.OrderedEncoding;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * The scanned content of a Redis key, or the content that one record would write. A key's rows sort with the scanned
 * content first, then the records from oldest to newest.
 *
 * @param value null if the record retracts the key
 */
record RedisKeyVersion(String key, Origin origin, @Nullable String value, long expiresAt, long windowStart) {
    static final long NO_EXPIRY = Long.MAX_VALUE;

    /** The retention policy applied to the record is unknown: its key may have any expiry, or be absent. */
    static final long UNKNOWN_EXPIRY = 0;

    enum Origin {
        SCANNED,
        /** The projector had applied the record before Redis was read. */
        APPLIED,
        /** The record belongs to the audited checkpoint or an earlier one, but may not have been applied yet. */
        PENDING,
        /** The record was written after the audited checkpoint. */
        AFTER_CHECKPOINT
    }

    private static final Origin[] ORIGINS = Origin.values();

    static RedisKeyVersion read(ByteReader row) {
        String key = row.readString();
        while (row.readBoolean()) {
            OrderedEncoding.readLong(row);
        }
        return new RedisKeyVersion(
                key,
                ORIGINS[row.readByte()],
                row.readBoolean() ? row.readString() : null,
                row.readSigned(),
                row.readSigned());
    }

    /** @param sortKey orders the records of one key lexicographically; empty for scanned content */
    @SuppressWarnings("EnumOrdinal") // The rows do not outlive the process.
    ByteWriter write(ByteWriter row, long... sortKey) {
        row.writeString(key);
        for (long number : sortKey) {
            row.writeBoolean(true);
            OrderedEncoding.writeLong(row, number);
        }
        row.writeBoolean(false);
        row.write(origin.ordinal());
        row.writeBoolean(value != null);
        if (value != null) {
            row.writeString(value);
        }
        row.writeSigned(expiresAt);
        row.writeSigned(windowStart);
        return row;
    }
}
