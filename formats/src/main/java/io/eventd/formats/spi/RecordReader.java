package io.eventd.formats.spi;

import org.jspecify.annotations.Nullable;

/** Splits a file into the records that a topic would contain. It does not validate their content. */
public interface RecordReader {
    /** Returns the next record, or null at the end of the file. */
    @Nullable
    FileRecord readRecord();
}
