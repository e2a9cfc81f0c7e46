package io.eventd.formats.spi;

import org.jspecify.annotations.Nullable;

/** Lists all fields of a record, including those that the pipeline does not use. Not thread-safe. */
public interface FieldScanner {
    /** Adds the record's fields, including null ones, to {@code inventory}. Returns false if it is malformed. */
    boolean scanRecord(byte[] value, byte @Nullable [] layoutHeader, FieldInventory inventory);
}
